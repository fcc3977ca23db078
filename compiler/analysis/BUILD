load("//third_party:rules.bzl", "shrike_library")

shrike_library(
    name = "analysis",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    guides_fuzzer = True,
    visibility = ["//:ir_users"],
    deps = [
        "//compiler/ir",
        "//compiler/ir:builder",
    ],
)

load("//third_party:rules.bzl", "shrike_library")

shrike_library(
    name = "passes",
    srcs = glob(["**/*.cc"]),
    hdrs = glob(["**/*.h"]),
    guides_fuzzer = True,
    visibility = ["//:ir_users"],
    deps = [
        "//compiler/analysis",
        "//compiler/ir",
        "//compiler/ir:builder",
        "//runtime/base",
        "//runtime/device",
        "//runtime/image:format",
    ],
)

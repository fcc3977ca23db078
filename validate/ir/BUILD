load("//third_party:rules.bzl", "shrike_library")

shrike_library(
    name = "ir",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = ["//:harness"],
    deps = [
        "//compiler/analysis",
        "//compiler/ir",
        "//runtime/base",
    ],
)

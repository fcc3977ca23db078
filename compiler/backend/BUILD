load("//third_party:rules.bzl", "shrike_library")

shrike_library(
    name = "backend",
    srcs = glob(["**/*.cc"]),
    hdrs = glob(["**/*.h"]),
    guides_fuzzer = True,
    visibility = ["//:ir_users"],
    deps = [
        "//compiler/analysis",
        "//compiler/ir",
        "//compiler/ir:builder",
        "//compiler/isa",
        "//compiler/passes",
        "//runtime/abi",
        "//runtime/base",
        "//runtime/device",
    ],
)

load("//third_party:rules.bzl", "shrike_library")

shrike_library(
    name = "spirv",
    srcs = glob(
        [
            "*.cc",
            "*.h",
        ],
        exclude = ["translate.h"],
    ),
    hdrs = ["translate.h"],
    guides_fuzzer = True,
    visibility = ["//:ir_users"],
    deps = [
        "//compiler/analysis",
        "//compiler/ir",
        "//compiler/ir:builder",
        "//runtime/base",
        "//runtime/device",
        "@deps//:spirv_headers",
    ],
)

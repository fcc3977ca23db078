load("//third_party:rules.bzl", "shrike_library")

shrike_library(
    name = "image_formats",
    hdrs = ["image_formats.h"],
    visibility = ["//compiler/spirv/writer:__pkg__"],
)

shrike_library(
    name = "spirv",
    srcs = glob(
        [
            "*.cc",
            "*.h",
        ],
        exclude = [
            "image_formats.h",
            "translate.h",
        ],
    ),
    hdrs = ["translate.h"],
    guides_fuzzer = True,
    visibility = ["//:ir_users"],
    deps = [
        ":image_formats",
        "//compiler/analysis",
        "//compiler/ir",
        "//compiler/ir:builder",
        "//runtime/base",
        "//runtime/device",
        "@deps//:spirv_headers",
    ],
)

load("//third_party:rules.bzl", "shrike_library")

shrike_library(
    name = "writer",
    srcs = glob(
        [
            "*.cc",
            "*.h",
        ],
        exclude = ["write.h"],
    ),
    hdrs = ["write.h"],
    guides_fuzzer = True,
    visibility = ["//:ir_users"],
    deps = [
        "//compiler/ir",
        "//compiler/ir:builder",
        "//compiler/passes",
        "//compiler/spirv:tables",
        "//runtime/base",
        "//runtime/device",
        "@deps//:spirv_headers",
    ],
)

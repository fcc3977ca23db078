load("//third_party:rules.bzl", "shrike_library")

shrike_library(
    name = "vec4",
    srcs = glob(
        [
            "*.cc",
            "*.h",
        ],
        exclude = ["backend.h"],
    ),
    hdrs = ["backend.h"],
    guides_fuzzer = True,
    visibility = ["//:ir_users"],
    deps = [
        "//compiler/ir",
        "//compiler/isa/vec4",
        "//compiler/passes",
        "//runtime/abi",
        "//runtime/base",
    ],
)

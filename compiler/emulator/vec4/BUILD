load("//third_party:rules.bzl", "shrike_library")

shrike_library(
    name = "vec4",
    srcs = glob(
        [
            "*.cc",
            "*.h",
        ],
        exclude = ["emulator.h"],
    ),
    hdrs = ["emulator.h"],
    visibility = ["//:harness"],
    deps = [
        "//compiler/emulator",
        "//compiler/isa/vec4",
        "//runtime/abi",
        "//runtime/base",
        "//runtime/device",
    ],
)

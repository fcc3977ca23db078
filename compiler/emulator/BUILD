load("//third_party:rules.bzl", "shrike_library")

shrike_library(
    name = "emulator",
    srcs = glob(
        [
            "*.cc",
            "*.h",
        ],
        exclude = ["emulator.h"],
    ),
    hdrs = ["emulator.h"],
    visibility = [
        "//:harness",
        "//compiler/emulator/vec4:__pkg__",
    ],
    deps = [
        "//compiler/isa",
        "//runtime/abi",
        "//runtime/base",
        "//runtime/device",
        "//runtime/image",
    ],
)

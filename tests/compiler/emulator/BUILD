load("//third_party:rules.bzl", "shrike_test")

shrike_test(
    name = "emulator_test",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    deps = [
        "//compiler/emulator",
        "//compiler/isa",
        "//runtime/image",
        "//tests/compiler/isa:llvm",
        "//tests/compiler/isa:random_instruction",
    ],
)

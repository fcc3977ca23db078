load("//third_party:rules.bzl", "shrike_test")

shrike_test(
    name = "backend_test",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    deps = [
        "//compiler/backend",
        "//compiler/emulator",
        "//compiler/ir",
        "//compiler/ir:builder",
        "//compiler/isa",
        "//compiler/passes",
        "//compiler/spirv",
        "//oracle/inputs",
        "//oracle/ir",
        "//runtime/base",
        "//runtime/source",
        "//tests/support:ir_text",
        "//validate/machine",
    ],
)

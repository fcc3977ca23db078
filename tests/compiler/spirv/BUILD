load("//third_party:rules.bzl", "shrike_test")

shrike_test(
    name = "spirv",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    deps = [
        "//compiler/ir",
        "//compiler/spirv",
        "//oracle/ir",
        "//runtime/base",
        "//runtime/device",
        "//runtime/source",
        "//validate/ir",
    ],
)

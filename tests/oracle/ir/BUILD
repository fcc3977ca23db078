load("//third_party:rules.bzl", "shrike_test")

shrike_test(
    name = "ir_test",
    srcs = glob(["*.cc"]),
    deps = [
        "//compiler/ir",
        "//oracle/inputs",
        "//oracle/ir",
        "//oracle/value",
        "//runtime/base",
        "//runtime/device",
        "//tests/support:ir_text",
    ],
)

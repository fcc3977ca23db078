load("//third_party:rules.bzl", "shrike_test")

shrike_test(
    name = "ir_test",
    srcs = glob(["*.cc"]),
    data = glob(["samples/*"]),
    deps = [
        "//compiler/ir",
        "//compiler/ir:builder",
        "//tests/support:ir_text",
    ],
)

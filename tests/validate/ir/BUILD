load("//third_party:rules.bzl", "shrike_test")

shrike_test(
    name = "validator_test",
    srcs = glob(["*.cc"]),
    deps = [
        "//tests/support:ir_text",
        "//validate/ir",
    ],
)

load("//third_party:rules.bzl", "shrike_test")

shrike_test(
    name = "value_test",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    deps = [
        "//oracle/value",
        "//runtime/base",
        "@deps//:mpfr",
    ],
)

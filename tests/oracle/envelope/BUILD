load("//third_party:rules.bzl", "shrike_test")

shrike_test(
    name = "envelope_test",
    srcs = glob(["*.cc"]),
    deps = [
        "//oracle/envelope",
        "//oracle/value",
        "//runtime/device",
    ],
)

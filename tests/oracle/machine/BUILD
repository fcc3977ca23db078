load("//third_party:rules.bzl", "shrike_test")

shrike_test(
    name = "machine_test",
    srcs = glob(["*.cc"]),
    deps = [
        "//oracle/machine",
        "//oracle/value",
        "//runtime/device",
    ],
)

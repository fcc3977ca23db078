load("//third_party:rules.bzl", "shrike_test")

shrike_test(
    name = "gate_test",
    srcs = glob(["*.cc"]),
    data = ["//corpus"],
    deps = [
        "//docs/example/first_try",
        "//fuzz/gate",
        "//fuzz/gate:outside_pass",
    ],
)

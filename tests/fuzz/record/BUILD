load("//third_party:rules.bzl", "shrike_test")

shrike_test(
    name = "record_test",
    srcs = glob(["*.cc"]),
    deps = ["//fuzz/record"],
)

load("//third_party:rules.bzl", "shrike_test")

shrike_test(
    name = "source_test",
    srcs = glob(["*.cc"]),
    deps = ["//runtime/source"],
)

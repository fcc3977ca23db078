load("//third_party:rules.bzl", "shrike_test")

shrike_test(
    name = "amber_test",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    deps = ["//runtime/amber"],
)

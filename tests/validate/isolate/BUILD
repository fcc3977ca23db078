load("//third_party:rules.bzl", "shrike_test")

shrike_test(
    name = "isolate_test",
    srcs = glob(["*.cc"]),
    deps = [
        "//validate/isolate",
    ],
)

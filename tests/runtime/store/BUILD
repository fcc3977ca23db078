load("//third_party:rules.bzl", "shrike_test")

shrike_test(
    name = "store_test",
    srcs = glob(["*.cc"]),
    data = glob(["*.json"]),
    deps = [
        "//runtime/base",
        "//runtime/image",
        "//runtime/store",
    ],
)

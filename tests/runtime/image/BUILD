load("//third_party:rules.bzl", "shrike_test")

shrike_test(
    name = "image_test",
    srcs = glob(["*.cc"]),
    deps = [
        "//runtime/base",
        "//runtime/image",
    ],
)

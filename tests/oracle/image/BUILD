load("//third_party:rules.bzl", "shrike_test")

shrike_test(
    name = "image_test",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    deps = [
        "//oracle/image",
        "//oracle/value",
        "//runtime/base",
        "//runtime/image",
    ],
)

load("//third_party:rules.bzl", "shrike_test")

shrike_test(
    name = "reference_test",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    deps = [
        "//oracle/inputs",
        "//oracle/inputs:reflect",
        "//oracle/reference",
        "//runtime/base",
        "//runtime/device",
        "//runtime/image",
        "//runtime/source",
    ],
)

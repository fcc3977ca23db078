load("//third_party:rules.bzl", "shrike_test")

shrike_test(
    name = "inputs_test",
    srcs = glob(["*.cc"]),
    deps = [
        "//oracle/inputs",
        "//oracle/inputs:reflect",
        "//runtime/base",
        "//runtime/image",
        "//runtime/source",
        "//runtime/store",
    ],
)

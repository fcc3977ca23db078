load("//third_party:rules.bzl", "shrike_test")

shrike_test(
    name = "spirv_test",
    srcs = glob(["*.cc"]),
    deps = [
        "//oracle/spirv",
        "//runtime/device",
        "//runtime/source",
    ],
)

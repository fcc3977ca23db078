load("//third_party:rules.bzl", "shrike_test")

shrike_test(
    name = "driver_test",
    srcs = glob(["*.cc"]),
    data = ["//corpus"],
    deps = [
        "//oracle/inputs",
        "//oracle/inputs:reflect",
        "//oracle/reference",
        "//runtime/amber",
        "//validate/subjects/vulkan",
    ],
)

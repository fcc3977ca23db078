load("//third_party:rules.bzl", "shrike_test")

shrike_test(
    name = "rearranged_test",
    srcs = ["rearranged_test.cc"],
    deps = [
        "//oracle/reference",
        "//oracle/spirv",
        "//runtime/source",
        "//validate/judge",
    ],
)

load("//third_party:rules.bzl", "shrike_test")

shrike_test(
    name = "interface_test",
    srcs = glob(["*.cc"]),
    data = ["//tests/pairs"],
    deps = [
        "//runtime/source",
        "//validate/interface",
        "//validate/subjects/shrike",
        "@deps//:spirv_tools",
    ],
)

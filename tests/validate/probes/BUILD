load("//third_party:rules.bzl", "shrike_test")

shrike_test(
    name = "probes_test",
    srcs = glob(["*.cc"]),
    deps = [
        "//runtime/source",
        "//validate/subjects/vulkan/client",
    ],
)

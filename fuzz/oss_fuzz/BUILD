load("//third_party:rules.bzl", "shrike_binary")

shrike_binary(
    name = "write_inputs",
    srcs = ["write_inputs.cc"],
    deps = ["//fuzz/campaign"],
)

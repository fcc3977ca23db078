load("//third_party:rules.bzl", "shrike_binary")

shrike_binary(
    name = "replay",
    srcs = ["replay.cc"],
    deps = ["//fuzz/targets"],
)

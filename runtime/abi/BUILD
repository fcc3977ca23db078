load("//third_party:rules.bzl", "shrike_library")

shrike_library(
    name = "abi",
    hdrs = ["kernel.h"],
    visibility = ["//visibility:public"],
    deps = ["//runtime/device"],
)

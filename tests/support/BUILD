load("//third_party:rules.bzl", "shrike_test_library")

shrike_test_library(
    name = "ir_text",
    srcs = ["ir_text.cc"],
    hdrs = ["ir_text.h"],
    visibility = ["//tests:__subpackages__"],
    deps = [
        "//compiler/ir",
        "//validate/ir",
    ],
)

shrike_test_library(
    name = "planted",
    srcs = ["planted.cc"],
    hdrs = ["planted.h"],
    visibility = ["//tests:__subpackages__"],
    deps = [
        "//validate/ir",
        "//validate/pipeline",
    ],
)

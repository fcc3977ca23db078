load("//third_party:rules.bzl", "shrike_test", "shrike_test_library")

shrike_test_library(
    name = "llvm",
    srcs = ["llvm.cc"],
    hdrs = ["llvm.h"],
    visibility = ["//tests:__subpackages__"],
    deps = ["//runtime/base"],
)

shrike_test_library(
    name = "random_instruction",
    srcs = ["random_instruction.cc"],
    hdrs = ["random_instruction.h"],
    visibility = ["//tests:__subpackages__"],
    deps = ["//compiler/isa"],
)

shrike_test(
    name = "isa_test",
    srcs = ["isa_test.cc"],
    deps = [
        ":llvm",
        ":random_instruction",
        "//compiler/isa",
    ],
)

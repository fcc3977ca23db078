load("//third_party:rules.bzl", "shrike_binary", "shrike_library")

package(default_visibility = ["//tests:__subpackages__"])

filegroup(
    name = "pages",
    srcs = glob(["*.md"]),
)

shrike_library(
    name = "reference",
    srcs = ["reference.cc"],
    hdrs = ["reference.h"],
    deps = ["//validate/prove:prover"],
)

shrike_binary(
    name = "write",
    srcs = ["write.cc"],
    deps = [":reference"],
)

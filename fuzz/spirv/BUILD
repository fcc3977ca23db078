load("//third_party:rules.bzl", "shrike_library")

package(default_visibility = ["//:harness"])

shrike_library(
    name = "module",
    srcs = ["module.cc"],
    hdrs = ["module.h"],
    deps = [
        "@deps//:spirv_headers",
        "@deps//:spirv_tools",
    ],
)

load("//third_party:rules.bzl", "shrike_library")

# The table of formats is a plain description. It is open to the compiler, and the conversions are not.
shrike_library(
    name = "format",
    srcs = ["format.cc"],
    hdrs = ["format.h"],
    visibility = ["//visibility:public"],
    deps = [
        "//runtime/base",
        "//runtime/device",
    ],
)

shrike_library(
    name = "image",
    srcs = glob(
        ["*.cc"],
        exclude = ["format.cc"],
    ),
    hdrs = glob(["*.h"]),
    visibility = ["//:runtime_users"],
    deps = [
        ":format",
        "//runtime/base",
        "//runtime/device",
    ],
)

load("//third_party:rules.bzl", "shrike_library")

shrike_library(
    name = "isolate",
    srcs = glob(
        ["*.cc"],
        exclude = ["postmortem.cc"],
    ),
    hdrs = glob(
        ["*.h"],
        exclude = ["postmortem.h"],
    ),
    visibility = ["//:harness"],
    deps = [
        "//runtime/base",
        "//validate/finding",
    ],
)

shrike_library(
    name = "postmortem",
    srcs = ["postmortem.cc"],
    hdrs = ["postmortem.h"],
    visibility = ["//validate:__subpackages__"],
)

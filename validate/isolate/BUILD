load("//third_party:rules.bzl", "shrike_library")

shrike_library(
    name = "isolate",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = ["//:harness"],
    deps = [
        "//runtime/base",
        "//runtime/device",
        "//validate/finding",
        "@deps//:cereal",
    ],
)

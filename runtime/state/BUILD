load("//third_party:rules.bzl", "shrike_library")

shrike_library(
    name = "state",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = ["//:runtime_users"],
    deps = [
        "//runtime/base",
        "//runtime/device",
        "//runtime/image",
    ],
)

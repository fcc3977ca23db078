load("//third_party:rules.bzl", "shrike_library")

shrike_library(
    name = "spirv",
    srcs = glob(
        ["*.cc"],
        allow_empty = True,
    ),
    hdrs = glob(["*.h"]),
    visibility = ["//:oracle_users"],
    deps = [
        "//runtime/base",
        "//runtime/device",
        "@deps//:spirv_headers",
    ],
)

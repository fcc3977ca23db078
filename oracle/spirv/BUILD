load("//third_party:rules.bzl", "shrike_library")

shrike_library(
    name = "spirv",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = ["//:oracle_users"],
    deps = [
        "//oracle/value",
        "//runtime/base",
        "//runtime/device",
        "@deps//:spirv_headers",
    ],
)

load("//third_party:rules.bzl", "shrike_library")

shrike_library(
    name = "envelope",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = ["//:oracle_users"],
    deps = [
        "//oracle/value",
        "//runtime/base",
        "//runtime/device",
    ],
)

load("//third_party:rules.bzl", "shrike_library")

shrike_library(
    name = "machine",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = ["//:oracle_users"],
    deps = [
        "//oracle/envelope",
        "//oracle/image",
        "//oracle/value",
        "//runtime/base",
        "//runtime/device",
    ],
)

load("//third_party:rules.bzl", "shrike_library")

shrike_library(
    name = "ir",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = ["//:oracle_users"],
    deps = [
        "//compiler/ir",
        "//oracle/envelope",
        "//oracle/image",
        "//oracle/inputs",
        "//oracle/machine",
        "//oracle/value",
        "//runtime/base",
        "//runtime/device",
        "//runtime/image",
    ],
)

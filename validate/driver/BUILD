load("//third_party:rules.bzl", "shrike_library")

shrike_library(
    name = "driver",
    hdrs = glob(["*.h"]),
    visibility = ["//:harness"],
    deps = [
        "//runtime/base",
        "//runtime/device",
    ],
)

load("//third_party:rules.bzl", "shrike_library")

shrike_library(
    name = "driver",
    srcs = glob(
        [
            "*.cc",
            "*.h",
        ],
        exclude = ["driver.h"],
    ),
    hdrs = ["driver.h"],
    visibility = ["//:harness"],
    deps = [
        "//oracle/vulkan",
        "//runtime/base",
        "//runtime/device",
        "//runtime/raster",
        "//validate/isolate",
        "//validate/isolate:postmortem",
    ],
)

load("//third_party:rules.bzl", "shrike_library")

shrike_library(
    name = "vulkan",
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
        "//runtime/base",
        "//runtime/device",
        "//runtime/raster",
        "//validate/isolate",
        "//validate/isolate:postmortem",
        "//validate/subjects/vulkan/client",
    ],
)

load("//third_party:rules.bzl", "shrike_library")

shrike_library(
    name = "raster",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = ["//:runtime_users"],
    deps = [
        "//runtime/base",
        "//runtime/device",
        "//runtime/image",
        "//runtime/source",
        "@deps//:png",
    ],
)

load("//third_party:rules.bzl", "shrike_library")

shrike_library(
    name = "source",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = ["//:runtime_users"],
    deps = [
        "//runtime/base",
        "//runtime/device",
        "@deps//:glslang",
        "@deps//:spirv_headers",
        "@deps//:spirv_tools",
    ],
)

load("//third_party:rules.bzl", "shrike_library")

shrike_library(
    name = "reference",
    srcs = glob(
        [
            "*.cc",
            "*.h",
        ],
        exclude = [
            "reference.h",
            "trace.h",
        ],
    ),
    hdrs = [
        "reference.h",
        "trace.h",
    ],
    visibility = ["//:oracle_users"],
    deps = [
        "//oracle/envelope",
        "//oracle/image",
        "//oracle/machine",
        "//oracle/spirv",
        "//oracle/value",
        "//runtime/base",
        "//runtime/device",
        "@deps//:spirv_headers",
    ],
)

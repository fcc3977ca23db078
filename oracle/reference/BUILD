load("//third_party:rules.bzl", "shrike_library")

shrike_library(
    name = "reference",
    srcs = glob(
        [
            "*.cc",
            "*.h",
        ],
        exclude = [
            "observer.h",
            "reference.h",
            "trace.h",
        ],
    ),
    hdrs = [
        "observer.h",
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

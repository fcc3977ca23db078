load("//third_party:rules.bzl", "shrike_library")

shrike_library(
    name = "store",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    guides_fuzzer = True,
    visibility = ["//:runtime_users"],
    deps = [
        "//runtime/base",
        "//runtime/device",
        "//runtime/image",
        "//runtime/state",
        "@deps//:json",
    ],
)

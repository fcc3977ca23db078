load("//third_party:rules.bzl", "shrike_library")

shrike_library(
    name = "report",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = ["//:harness"],
    deps = [
        "//fuzz/record",
        "//fuzz/targets",
        "//fuzz/triage",
        "//validate/isolate",
        "@deps//:json",
    ],
)

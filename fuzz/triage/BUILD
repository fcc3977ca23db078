load("//third_party:rules.bzl", "shrike_library")

shrike_library(
    name = "triage",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = ["//:harness"],
    deps = [
        "//fuzz/spirv:module",
        "//fuzz/targets",
        "//fuzz/triage/reduce",
        "//oracle/ir",
        "//oracle/reference",
        "//oracle/spirv",
        "//runtime/amber",
        "//runtime/raster",
        "//runtime/source",
        "//validate/isolate",
        "//validate/job",
        "//validate/pipeline",
        "//validate/subjects/diff",
        "@deps//:json",
        "@deps//:spirv_tools",
    ],
)

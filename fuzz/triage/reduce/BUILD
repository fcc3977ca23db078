load("//third_party:rules.bzl", "shrike_library")

shrike_library(
    name = "reduce",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = ["//:harness"],
    deps = [
        "//compiler/analysis",
        "//compiler/ir:builder",
        "//fuzz/spirv:module",
        "//oracle/ir",
        "//oracle/reference",
        "//runtime/source",
        "//runtime/store",
        "//validate/isolate",
        "//validate/job",
        "//validate/judge",
        "//validate/pipeline",
    ],
)

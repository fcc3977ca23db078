load("//third_party:rules.bzl", "shrike_library")

shrike_library(
    name = "mutate",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = ["//:harness"],
    deps = [
        "//compiler/analysis",
        "//compiler/backend/vec4",
        "//compiler/ir:builder",
        "//fuzz/generate",
        "//fuzz/spirv",
        "//oracle/inputs",
        "//runtime/source",
        "//runtime/state",
        "//validate/job",
        "//validate/pipeline",
    ],
)

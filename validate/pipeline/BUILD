load("//third_party:rules.bzl", "shrike_library")

shrike_library(
    name = "pipeline",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = ["//:harness"],
    deps = [
        "//compiler/analysis",
        "//compiler/backend",
        "//compiler/emulator",
        "//compiler/isa",
        "//compiler/passes",
        "//compiler/spirv",
        "//compiler/spirv/writer",
        "//oracle/envelope",
        "//oracle/inputs",
        "//oracle/inputs:reflect",
        "//oracle/ir",
        "//oracle/reference",
        "//runtime/source",
        "//runtime/state",
        "//validate/finding",
        "//validate/ir",
        "//validate/job",
        "//validate/machine",
    ],
)

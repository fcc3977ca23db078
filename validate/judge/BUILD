load("//third_party:rules.bzl", "shrike_library")

shrike_library(
    name = "judge",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = ["//:harness"],
    deps = [
        "//compiler/analysis",
        "//compiler/emulator",
        "//compiler/emulator/vec4",
        "//compiler/isa",
        "//compiler/isa/vec4",
        "//oracle/envelope",
        "//oracle/inputs",
        "//oracle/inputs:reflect",
        "//oracle/ir",
        "//oracle/reference",
        "//oracle/spirv",
        "//runtime/state",
        "//validate/interface",
        "//validate/isolate",
        "//validate/job",
    ],
)

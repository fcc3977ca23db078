load("//third_party:rules.bzl", "shrike_library")

package(default_visibility = ["//visibility:public"])

shrike_library(
    name = "gate",
    srcs = [
        "folder.cc",
        "gate.cc",
        "trial.cc",
    ],
    hdrs = [
        "folder.h",
        "gate.h",
        "trial.h",
    ],
    deps = [
        "//fuzz/mutate",
        "//fuzz/record",
        "//fuzz/steer",
        "//fuzz/targets",
        "//fuzz/triage",
        "//oracle/search",
        "//validate/isolate",
        "//validate/pipeline",
    ],
)

shrike_library(
    name = "outside_pass",
    hdrs = ["outside_pass.h"],
    deps = [
        "//compiler/analysis",
        "//compiler/ir:builder",
        "//compiler/passes",
    ],
)

shrike_library(
    name = "outside_gate",
    srcs = ["outside_gate.cc"],
    deps = [
        ":gate",
        ":outside_pass",
    ],
    alwayslink = True,
)

shrike_library(
    name = "outside_fuzzer",
    srcs = ["outside_fuzzer.cc"],
    tags = ["sanitized"],
    deps = [
        ":gate",
        ":outside_pass",
        "//fuzz/targets:libfuzzer",
    ],
    alwayslink = True,
)

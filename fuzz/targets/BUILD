load("//third_party:rules.bzl", "shrike_binary", "shrike_library")

package(default_visibility = ["//:harness"])

shrike_library(
    name = "targets",
    srcs = [
        "comparisons.cc",
        "journal.cc",
        "readers.cc",
        "rule_coverage.cc",
        "rule_coverage.h",
        "target.cc",
    ],
    hdrs = [
        "counters.h",
        "journal.h",
        "target.h",
    ],
    deps = [
        "//fuzz/generate",
        "//fuzz/mutate",
        "//validate/isolate",
        "//validate/job",
        "//validate/pipeline",
    ],
)

shrike_library(
    name = "libfuzzer",
    srcs = ["libfuzzer.cc"],
    hdrs = ["libfuzzer.h"],
    tags = ["sanitized"],
    deps = [":targets"],
    alwayslink = True,
)

_FUZZERS = [
    "front_end_fuzzer",
    "ir_fuzzer",
    "ir_reader_fuzzer",
    "spirv_fuzzer",
]

# These link only with --config=asan.
[shrike_binary(
    name = name,
    srcs = [name + ".cc"],
    linkopts = ["$(fuzzing_engine)"],
    tags = ["sanitized"],
    deps = [":libfuzzer"],
) for name in _FUZZERS]

filegroup(
    name = "fuzzers",
    srcs = _FUZZERS,
    tags = ["sanitized"],
)

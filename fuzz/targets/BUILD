load("//third_party:rules.bzl", "shrike_binary", "shrike_library")

package(default_visibility = ["//:harness"])

shrike_library(
    name = "targets",
    srcs = [
        "case_reader.cc",
        "code_reader.cc",
        "comparisons.cc",
        "launch.cc",
        "other_compilers.cc",
        "rule_coverage.cc",
        "script_reader.cc",
        "session.cc",
        "shader_readers.cc",
        "target.cc",
        "text_edits.cc",
        "text_edits.h",
    ],
    hdrs = [
        "launch.h",
        "other_compilers.h",
        "rule_coverage.h",
        "session.h",
        "target.h",
    ],
    deps = [
        "//fuzz/generate",
        "//fuzz/mutate",
        "//fuzz/record:counters",
        "//fuzz/triage/reduce",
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
    "case_reader_fuzzer",
    "code_reader_fuzzer",
    "front_end_fuzzer",
    "ir_fuzzer",
    "ir_reader_fuzzer",
    "script_reader_fuzzer",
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

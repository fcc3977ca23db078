load("//third_party:rules.bzl", "shrike_library")

package(default_visibility = ["//:harness"])

# The part that the fuzzers link.
shrike_library(
    name = "counters",
    srcs = ["counters.cc"],
    hdrs = ["counters.h"],
    deps = [
        "//validate/isolate",
        "//validate/pipeline",
    ],
)

shrike_library(
    name = "record",
    srcs = [
        "finding_files.cc",
        "packing.cc",
        "record.cc",
        "record_file.cc",
    ],
    hdrs = [
        "finding_files.h",
        "packing.h",
        "record.h",
    ],
    deps = [
        ":counters",
        "//runtime/store",
        "//validate/job",
        "@deps//:json",
    ],
)

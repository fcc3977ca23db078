load("//third_party:rules.bzl", "shrike_library")

package(default_visibility = ["//:harness"])

# The part that the fuzzers link.
shrike_library(
    name = "counters",
    srcs = ["counters.cc"],
    hdrs = ["counters.h"],
    deps = [
        "//validate/isolate",
    ],
)

shrike_library(
    name = "record",
    srcs = [
        "record.cc",
        "record_file.cc",
    ],
    hdrs = [
        "record.h",
    ],
    deps = [
        ":counters",
        "//runtime/store",
        "@deps//:json",
    ],
)

load("//third_party:rules.bzl", "shrike_library")

shrike_library(
    name = "others",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = ["//:harness"],
    deps = [
        "//fuzz/gate",
        "//fuzz/mutate",
        "//fuzz/record",
        "//fuzz/spirv:module",
        "//fuzz/targets",
        "//fuzz/triage",
        "//fuzz/triage/reduce",
        "//oracle/reference",
        "//runtime/amber",
        "//validate/isolate",
        "//validate/others",
    ],
)

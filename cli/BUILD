load("//third_party:rules.bzl", "shrike_binary")

shrike_binary(
    name = "shrike",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    visibility = ["//visibility:public"],
    deps = [
        "//compiler/analysis",
        "//fuzz/campaign",
        "//fuzz/gate",
        "//fuzz/others",
        "//fuzz/record",
        "//fuzz/targets",
        "//fuzz/triage",
        "//fuzz/triage/reduce",
        "//fuzz/triage/report",
        "//validate/engines",
        "//validate/isolate",
        "//validate/job",
        "//validate/others",
        "//validate/pipeline",
        "//validate/subjects/vulkan",
        "@deps//:cli11",
        "@deps//:json",
    ],
)

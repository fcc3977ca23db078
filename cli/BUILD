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
        "//fuzz/reduce",
        "//fuzz/report",
        "//fuzz/targets",
        "//fuzz/triage",
        "//validate/driver",
        "//validate/engines",
        "//validate/isolate",
        "//validate/job",
        "//validate/others",
        "//validate/pipeline",
        "@deps//:cli11",
        "@deps//:json",
    ],
)

load("//third_party:rules.bzl", "shrike_library")

shrike_library(
    name = "pipeline",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = ["//:harness"],
    deps = [
        "//compiler/analysis",
        "//oracle/search",
        "//runtime/source",
        "//validate/ir",
        "//validate/judge",
        "//validate/machine",
        "//validate/subjects/shrike",
    ],
)

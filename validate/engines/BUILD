load("//third_party:rules.bzl", "shrike_library")

shrike_library(
    name = "engines",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = ["//:harness"],
    deps = [
        "//oracle/ir",
        "//oracle/reference",
        "//validate/pipeline",
    ],
)

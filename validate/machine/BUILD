load("//third_party:rules.bzl", "shrike_library")

shrike_library(
    name = "machine",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = ["//:harness"],
    deps = [
        "//compiler/backend",
        "//compiler/isa",
    ],
)

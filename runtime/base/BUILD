load("//third_party:rules.bzl", "shrike_library")

shrike_library(
    name = "base",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = ["//visibility:public"],
    deps = ["@deps//:xxhash"],
)

load("//third_party:rules.bzl", "shrike_library")

shrike_library(
    name = "value",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = ["//:oracle_users"],
    deps = ["//runtime/base"],
)

load("//third_party:rules.bzl", "shrike_library")

shrike_library(
    name = "spirv_opt",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = ["//:harness"],
    deps = [
        "//validate/subjects",
        "@deps//:spirv_tools",
    ],
)

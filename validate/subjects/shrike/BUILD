load("//third_party:rules.bzl", "shrike_library")

shrike_library(
    name = "shrike",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = ["//:harness"],
    deps = [
        "//compiler/analysis",
        "//compiler/backend",
        "//compiler/backend/vec4",
        "//compiler/passes",
        "//compiler/spirv",
        "//compiler/spirv/writer",
        "//validate/subjects",
    ],
)

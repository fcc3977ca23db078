load("//third_party:rules.bzl", "shrike_library")

shrike_library(
    name = "others",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    linkopts = ["-lspirv-cross-c-shared"],
    visibility = ["//:harness"],
    deps = [
        "//oracle/reference",
        "//oracle/spirv",
        "//runtime/source",
        "//validate/isolate",
        "//validate/isolate:postmortem",
        "//validate/job",
        "//validate/pipeline",
        "//validate/subjects/vulkan",
        "@deps//:spirv_tools",
    ],
)

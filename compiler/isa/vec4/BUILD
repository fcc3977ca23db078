load("//third_party:rules.bzl", "shrike_library")

shrike_library(
    name = "vec4",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    guides_fuzzer = True,
    textual_hdrs = ["opcodes.def"],
    visibility = ["//:compiler_users"],
    deps = ["//runtime/base"],
)

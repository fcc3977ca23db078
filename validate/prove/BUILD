load("//third_party:rules.bzl", "shrike_binary", "shrike_library")

package(default_visibility = ["//:harness"])

shrike_library(
    name = "rule_instance",
    srcs = ["rule_instance.cc"],
    hdrs = ["rule_instance.h"],
    deps = [
        "//compiler/ir:builder",
        "//compiler/passes",
        "//oracle/ir",
        "//validate/ir",
    ],
)

# Neither the fuzzers nor the shrike command may depend on Z3.
shrike_library(
    name = "prover",
    srcs = [
        "encoding.cc",
        "prover.cc",
    ],
    hdrs = [
        "encoding.h",
        "prover.h",
    ],
    linkopts = ["-lz3"],
    visibility = [
        "//docs/reference:__pkg__",
        "//tests/validate/prove:__pkg__",
    ],
    deps = [":rule_instance"],
)

shrike_binary(
    name = "prove",
    srcs = ["main.cc"],
    deps = [":prover"],
)

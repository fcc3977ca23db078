load("//third_party:rules.bzl", "shrike_test")

shrike_test(
    name = "passes_test",
    srcs = glob(["*.cc"]),
    data = glob(["**/*.sir"]) + ["//corpus"],
    deps = [
        "//compiler/analysis",
        "//compiler/ir:builder",
        "//compiler/passes",
        "//oracle/inputs",
        "//oracle/ir",
        "//runtime/store",
        "//tests/support:ir_text",
        "//validate/ir",
        "//validate/job",
        "//validate/pipeline",
        "//validate/prove:rule_instance",
    ],
)

load("//third_party:rules.bzl", "shrike_test")

shrike_test(
    name = "analysis_test",
    srcs = glob(["*.cc"]),
    deps = [
        "//compiler/analysis",
        "//compiler/ir:builder",
        "//oracle/ir",
        "//tests/support:ir_text",
        "//validate/prove:rule_instance",
    ],
)

load("//third_party:rules.bzl", "shrike_test")

shrike_test(
    name = "analysis_test",
    srcs = glob(["*.cc"]),
    deps = [
        "//compiler/analysis",
        "//tests/support:ir_text",
    ],
)

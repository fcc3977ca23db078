load("//third_party:rules.bzl", "shrike_test")

shrike_test(
    name = "export_test",
    srcs = glob(["*.cc"]),
    deps = [
        "//fuzz/triage",
        "//oracle/reference",
        "//runtime/amber",
        "//runtime/source",
        "//validate/pipeline",
    ],
)

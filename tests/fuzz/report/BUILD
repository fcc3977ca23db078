load("//third_party:rules.bzl", "shrike_test")

shrike_test(
    name = "report_test",
    srcs = glob(["*.cc"]),
    deps = [
        "//fuzz/triage/report",
        "//tests/support:planted",
    ],
)

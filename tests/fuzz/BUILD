load("//third_party:rules.bzl", "shrike_test")

shrike_test(
    name = "mutate_test",
    srcs = glob(["*.cc"]),
    data = ["//corpus"],
    deps = [
        "//fuzz/campaign",
        "//fuzz/generate",
        "//fuzz/mutate",
        "//fuzz/targets",
        "//fuzz/triage",
        "//fuzz/triage/reduce",
        "//runtime/state",
        "//tests/support:planted",
    ],
)

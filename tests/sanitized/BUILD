load("//third_party:rules.bzl", "shrike_test")

shrike_test(
    name = "sanitized_test",
    srcs = glob(["*.cc"]),
    data = [
        "//docs/example/first_try:first_try_fuzzer",
        "//fuzz/targets:fuzzers",
    ],
    tags = ["sanitized"],
    deps = [
        "//fuzz/campaign",
        "//tests/corpus:replay",
        "//tests/support:planted",
        "//validate/isolate",
    ],
)

load("//third_party:rules.bzl", "shrike_test")

shrike_test(
    name = "cli_test",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    data = [
        "//cli:shrike",
        "//corpus",
        "//docs:check-your-kernel.md",
    ] + glob(["samples/**"]),
    deps = [
        "//runtime/base",
        "@deps//:json",
    ],
)

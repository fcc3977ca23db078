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
        "//tests/cli/programs:shrike_with_toy",
        "//tests/cli/programs:swap_opcodes",
        "//tests/pairs",
    ] + glob(["samples/**"]),
    shard_count = 2,
    deps = [
        "//runtime/base",
        "@deps//:json",
    ],
)

load("//third_party:rules.bzl", "shrike_test", "shrike_test_library")

shrike_test_library(
    name = "replay",
    srcs = ["replay_test.cc"],
    data = ["//corpus"],
    visibility = ["//tests/sanitized:__pkg__"],
    deps = ["//fuzz/triage"],
    alwayslink = True,
)

shrike_test(
    name = "corpus_test",
    srcs = [
        "assembler_test.cc",
        "scripts_test.cc",
    ],
    deps = [
        ":replay",
        "//tests/compiler/isa:llvm",
        "//validate/engines",
    ],
)

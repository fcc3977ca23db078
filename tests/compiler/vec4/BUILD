load("//third_party:rules.bzl", "shrike_test")

shrike_test(
    name = "vec4_test",
    srcs = glob(["*.cc"]),
    data = ["//corpus"],
    deps = [
        "//compiler/backend/vec4",
        "//compiler/emulator/vec4",
        "//compiler/isa/vec4",
        "//runtime/base",
        "//tests/support:ir_text",
        "//validate/job",
        "//validate/pipeline",
    ],
)

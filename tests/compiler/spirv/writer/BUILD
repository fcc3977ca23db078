load("//third_party:rules.bzl", "shrike_test")

shrike_test(
    name = "writer_test",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    data = ["//corpus"],
    deps = [
        "//compiler/ir:builder",
        "//compiler/spirv/writer",
        "//runtime/source",
        "//tests/support:ir_text",
        "//validate/pipeline",
    ],
)

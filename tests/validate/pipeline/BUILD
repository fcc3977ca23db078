load("//third_party:rules.bzl", "shrike_test")

shrike_test(
    name = "pipeline_test",
    srcs = glob(["*.cc"]),
    deps = [
        "//compiler/ir:builder",
        "//runtime/source",
        "//runtime/state",
        "//runtime/store",
        "//tests/support:planted",
        "//validate/pipeline",
    ],
)

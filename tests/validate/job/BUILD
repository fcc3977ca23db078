load("//third_party:rules.bzl", "shrike_test")

shrike_test(
    name = "job_test",
    srcs = glob(["*.cc"]),
    data = glob(["samples/*"]),
    deps = [
        "//validate/job",
        "//validate/pipeline",
    ],
)

load("//third_party:rules.bzl", "shrike_test")

shrike_test(
    name = "prove_test",
    srcs = glob(["*.cc"]),
    data = ["//docs/reference:pages"],
    deps = [
        "//docs/reference",
        "//fuzz/gate",
        "//validate/prove:prover",
    ],
)

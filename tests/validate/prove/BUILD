load("//third_party:rules.bzl", "shrike_test")

shrike_test(
    name = "prove_test",
    srcs = glob(["*.cc"]),
    deps = [
        "//fuzz/gate",
        "//validate/prove:prover",
    ],
)

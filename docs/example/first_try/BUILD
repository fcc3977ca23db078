load("//fuzz/gate:defs.bzl", "shrike_pass")

package(default_visibility = ["//tests:__subpackages__"])

# The gate rejects this one, so `./dev test` does not run its test. tests/fuzz/gate expects the rejection.
shrike_pass(
    name = "first_try",
    srcs = ["first_try.cc"],
    tags = ["manual"],
)

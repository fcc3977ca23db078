load("//third_party:rules.bzl", "shrike_library")

shrike_library(
    name = "inputs",
    hdrs = [
        "interface.h",
        "make_case.h",
    ],
    visibility = ["//:oracle_users"],
    deps = [
        "//runtime/base",
        "//runtime/device",
        "//runtime/image",
    ],
)

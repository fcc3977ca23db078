load("//third_party:rules.bzl", "shrike_library")

# What the oracle's IR interpreter may not use, so that its arithmetic stays its own.
_ARITHMETIC = [
    "builder.*",
    "float_bits.*",
    "fold.*",
]

shrike_library(
    name = "ir",
    srcs = glob(
        ["*.cc"],
        exclude = _ARITHMETIC,
    ),
    hdrs = glob(
        ["*.h"],
        exclude = _ARITHMETIC,
    ),
    guides_fuzzer = True,
    textual_hdrs = glob(["*.def"]),
    visibility = [
        "//:ir_users",
        "//oracle/ir:__pkg__",
    ],
    deps = [
        "//runtime/base",
        "//runtime/device",
    ],
)

shrike_library(
    name = "builder",
    srcs = [
        "builder.cc",
        "float_bits.cc",
        "fold.cc",
    ],
    hdrs = [
        "builder.h",
        "float_bits.h",
        "fold.h",
    ],
    guides_fuzzer = True,
    visibility = ["//:ir_users"],
    deps = [":ir"],
)

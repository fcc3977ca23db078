filegroup(
    name = "corpus",
    srcs = glob(["*/**"]),
    visibility = ["//tests:__subpackages__"],
)

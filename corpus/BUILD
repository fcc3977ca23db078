filegroup(
    name = "corpus",
    srcs = glob(["*/**"]),
    visibility = ["//visibility:public"],
)

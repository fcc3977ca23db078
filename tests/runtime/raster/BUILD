load("//third_party:rules.bzl", "shrike_test")

shrike_test(
    name = "raster_test",
    srcs = glob(["*.cc"]),
    deps = [
        "//runtime/raster",
        "//runtime/source",
        "@deps//:png",
    ],
)

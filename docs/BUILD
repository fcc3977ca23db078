exports_files(
    ["check-your-kernel.md"],
    visibility = ["//tests:__subpackages__"],
)

"""A gate test and a fuzz target for a pass in any package."""

load("//third_party:rules.bzl", "shrike_library")

def shrike_pass(name, srcs, deps = [], corpus = [], tags = []):
    """Makes the library `name`, the test `name_gate` and, for --config=asan, the fuzzer `name_fuzzer`.

    Args:
      name: The library's name.
      srcs: Sources that define shrike::OutsidePass().
      deps: More libraries.
      corpus: Shaders for the gate, besides Shrike's own.
      tags: Tags for the test.
    """
    inputs = [Label("//corpus")] + corpus
    shrike_library(name = name, srcs = srcs, deps = deps + [Label("//fuzz/gate:outside_pass")], guides_fuzzer = True, joined = False, alwayslink = True)
    native.cc_test(
        name = name + "_gate",
        args = ["$(rootpaths %s)" % files for files in inputs],
        data = inputs,
        deps = [name, Label("//fuzz/gate:outside_gate")],
        tags = tags,
    )
    native.cc_binary(
        name = name + "_fuzzer",
        deps = [name, Label("//fuzz/gate:outside_fuzzer")],
        linkopts = ["-fsanitize=fuzzer"],
        tags = ["sanitized"],
    )

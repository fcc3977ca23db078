#!/usr/bin/env bash
# Builds the fuzz targets into $OUT, as OSS-Fuzz and ClusterFuzzLite expect. Run it from the root of the checkout.
set -euo pipefail
: "${CC:?}" "${CXX:?}" "${CFLAGS?}" "${CXXFLAGS?}" "${LIB_FUZZING_ENGINE:?}" "${SANITIZER:?}" "${OUT:?}"
if [[ $SANITIZER == memory ]]; then
  echo "build.sh: MemorySanitizer is unsupported, since SPIRV-Tools and glslang are not built with it" >&2
  exit 2
fi

# Bazel compiles and links with one driver, so it gets the C++ one, and none of its own choice of libraries.
flags=(--config=oss-fuzz "--repo_env=CC=$(command -v "$CXX")" "--repo_env=BAZEL_LINKOPTS=-fuse-ld=lld:-lm")
for flag in $CFLAGS; do flags+=("--conlyopt=$flag"); done
for flag in $CXXFLAGS; do flags+=("--cxxopt=$flag" "--linkopt=$flag"); done
flags+=("--define=fuzzing_engine=$LIB_FUZZING_ENGINE")
SHRIKE_OWN_COMPILER=1 ./dev bazel build "${flags[@]}" //fuzz/targets:fuzzers //fuzz/oss_fuzz:write_inputs

built=bazel-oss-fuzz-bin/fuzz
inputs=$(mktemp -d)
trap 'rm -rf "$inputs"' EXIT
"$built/oss_fuzz/write_inputs" corpus "$inputs"

mkdir -p "$OUT/lib"
for fuzzer in "$built"/targets/*_fuzzer; do
  name=$(basename "$fuzzer")
  install -m 755 "$fuzzer" "$OUT/$name"
  install -m 644 "$inputs/${name%_fuzzer}.dict" "$OUT/$name.dict"
  install -m 644 "$inputs/options" "$OUT/$name.options"
  rm -f "$OUT/${name}_seed_corpus.zip"
  zip -qjr "$OUT/${name}_seed_corpus.zip" "$inputs/${name%_fuzzer}"
  # The machine that runs a target has the C library, and nothing else. The others go where the target looks first.
  ldd "$fuzzer" | awk '$3 ~ /^\// && $1 !~ /^lib(c|m|dl|rt|pthread|resolv)\.so/ { print $3 }' | xargs cp -fL -t "$OUT/lib"
done

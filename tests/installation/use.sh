#!/usr/bin/env bash
# use.sh PREFIX: uses an installed Shrike, which is first on the PATH.
set -euxo pipefail
prefix=$1
corpus=$prefix/share/shrike/corpus
cd "$(mktemp -d -p "$(dirname "$0")")"

[[ $(command -v shrike) == "$prefix/bin/shrike" ]]
shrike --version | grep '^shrike [0-9]'
# Only the C library may come from the machine.
strays=$(ldd "$prefix"/bin/shrike "$prefix"/libexec/shrike/* "$prefix"/lib/shrike/lib/libvulkan* | grep '=>' |
  grep -vF "=> $prefix/" | grep -vE 'lib(c|m|dl|rt|pthread|resolv)\.so' || true)
[[ -z $strays ]]
"$prefix/libexec/shrike/llvm-symbolizer" --obj="$prefix/libexec/shrike/ir_fuzzer" LLVMFuzzerTestOneInput | grep libfuzzer.cc

shrike check --strict "$corpus/shaders/control_loops.comp"
shrike check --strict --spirv-cross --engine vulkan "$corpus/scripts/compute_prefix_sum.amber"
shrike gate opt_dce --count 20 | grep 'opt_dce: accepted'
shrike fuzz --json --target ir,script_reader --time 3 -j 2 | jq -es 'length == 2 and all(.inputs > 0 and .covered > 0)'

# shellcheck source=/dev/null
source "$prefix/share/bash-completion/completions/shrike"
COMP_WORDS=(shrike gate opt_cs)
COMP_CWORD=2
_shrike
[[ ${COMPREPLY[*]} == opt_cse ]]

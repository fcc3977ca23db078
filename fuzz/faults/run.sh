#!/usr/bin/env bash
# run.sh SCRATCH [NAME...]: plants each fault in a copy of the checkout, fuzzes it on one core,
# reduces the finding, and prints a Markdown table. docs/planted-faults.md describes the patches.
set -euo pipefail

limit=60
faults=$(dirname "$(readlink -f "$0")")
root=${faults%/fuzz/faults}
scratch=$1
shift
names=("$@")
[[ $# -gt 0 ]] || mapfile -t names < <(basename -s .patch "$faults"/*.patch)
for name in "${names[@]}"; do
  [[ -f $faults/$name.patch ]] || { echo "faults: there is no $faults/$name.patch" >&2 && exit 2; }
done

rm -rf "$scratch"
mkdir -p "$scratch"
git -C "$root" ls-files -z --cached --others --exclude-standard | tar -C "$root" --null --ignore-failed-read -T - -c | tar -C "$scratch" -x
cd "$scratch"
git init -q
export SHRIKE_FUZZERS=$scratch/bazel-fuzzers SHRIKE_CORPUS=$scratch/corpus
build() { ./dev bazel build --ui_event_filters=-info,-stdout --noshow_progress --show_result=0 "$@" >&2; }
field() { sed -n "s/^$1: //p" "$patch"; }

# Prints a fault's name, the pass to blame, the pass blamed, the kind, the seconds to find it, and its size and seconds to reduce.
measure() {
  local patch=$faults/$1.patch target started found reduced seeds=(--no-seeds)
  target=$(field Target)
  [[ -z $(field Seeds) ]] || seeds=()
  git apply "$patch"
  ./dev fuzzers "$target"
  build //cli:shrike
  started=$EPOCHREALTIME
  bazel-bin/cli/shrike fuzz --json --target "$target" "${seeds[@]}" --stop-at-finding \
    --time "$limit" -j 1 --work "work/$1" >found.json 2>/dev/null || [[ $? -eq 1 ]]
  found=$(jq -rs --argjson from "$started" 'map(select(.signature))[0] // empty | [.pass, .kind, now - $from, .file] | @tsv' found.json)
  if [[ -n $found ]]; then
    started=$EPOCHREALTIME
    reduced=$({ bazel-bin/cli/shrike reduce --json --time "$limit" "${found##*$'\t'}" -o "work/$1/reduced.case" 2>/dev/null || true; } |
      jq -r --argjson from "$started" '[.size, .unit, now - $from] | @tsv')
    found=${found%$'\t'*}$'\t'$reduced
  fi
  git apply -R "$patch"
  printf '%s\t%s\t%s\n' "$1" "$(field Blames)" "$found"
}

for name in "${names[@]}"; do measure "$name"; done | tee /dev/stderr | awk -F'\t' '
  function median(values, count,    i, j, swap) {
    for (i = 2; i <= count; i++) for (j = i; j > 1 && values[j - 1] > values[j]; j--) { swap = values[j]; values[j] = values[j - 1]; values[j - 1] = swap }
    return (values[int((count + 1) / 2)] + values[int(count / 2) + 1]) / 2
  }
  BEGIN { print "| Fault | Blamed | Kind | Found in | Reduced to | Reduced in |\n| --- | --- | --- | --- | --- | --- |" }
  $3 == "" { printf "| `%s` | not found | | | | |\n", $1 }
  $3 != "" {
    printf "| `%s` | `%s`%s | %s | %.1f s | %d %s | %.1f s |\n", $1, $3, $3 == $2 ? "" : ", wrongly", $4, $5, $6, $7, $8
    reducing[++reduced] = $8 + 0
    if ($7 ~ /^IR/) sizes[++sized] = $6 + 0
  }
  { finding[NR] = $3 == $2 ? $5 + 0 : 1e9; right += $3 == $2 }
  END {
    printf "\n%d of %d found and rightly blamed. Medians: found in %.1f s, reduced to %g IR instructions in %.1f s.\n",
      right, NR, median(finding, NR), median(sizes, sized), median(reducing, reduced)
    exit right < 0.9 * NR
  }'
./dev bazel shutdown

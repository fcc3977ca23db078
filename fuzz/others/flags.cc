#include "fuzz/others/flags.h"

#include <fmt/format.h>

#include <array>
#include <string_view>

namespace shrike::fuzz {
namespace {

// Most passes find more to do after these.
constexpr std::array kFlagsIntoSsa = {"--wrap-opkill",      "--eliminate-dead-branches",
                                      "--merge-return",     "--inline-entry-points-exhaustive",
                                      "--private-to-local", "--ssa-rewrite"};

// One that ends in = takes a small number.
constexpr auto kHarmlessFlags = std::to_array<std::string_view>({"canonicalize-ids",
                                                                 "ccp",
                                                                 "cfg-cleanup",
                                                                 "code-sink",
                                                                 "combine-access-chains",
                                                                 "compact-ids",
                                                                 "convert-local-access-chains",
                                                                 "copy-propagate-arrays",
                                                                 "eliminate-dead-branches",
                                                                 "eliminate-dead-code-aggressive",
                                                                 "eliminate-dead-const",
                                                                 "eliminate-dead-functions",
                                                                 "eliminate-dead-inserts",
                                                                 "eliminate-dead-members",
                                                                 "eliminate-dead-variables",
                                                                 "eliminate-local-single-block",
                                                                 "eliminate-local-single-store",
                                                                 "fix-func-call-param",
                                                                 "flatten-decorations",
                                                                 "fold-spec-const-op-composite",
                                                                 "if-conversion",
                                                                 "inline-entry-points-exhaustive",
                                                                 "local-redundancy-elimination",
                                                                 "loop-fission=",
                                                                 "loop-fusion=",
                                                                 "loop-invariant-code-motion",
                                                                 "loop-peeling",
                                                                 "loop-unroll",
                                                                 "loop-unroll-partial=",
                                                                 "loop-unswitch",
                                                                 "merge-blocks",
                                                                 "merge-return",
                                                                 "private-to-local",
                                                                 "reduce-load-size",
                                                                 "redundancy-elimination",
                                                                 "remove-duplicates",
                                                                 "scalar-replacement",
                                                                 "simplify-instructions",
                                                                 "ssa-rewrite",
                                                                 "strength-reduction",
                                                                 "strip-debug",
                                                                 "trim-capabilities",
                                                                 "unify-const",
                                                                 "vector-dce",
                                                                 "wrap-opkill"});

}  // namespace

std::vector<std::string> RandomSpirvOptFlags(Random& random) {
  if (random.OneIn(2)) return {random.Pick({"-O", "-Os"})};
  std::vector<std::string> flags;
  if (!random.OneIn(3)) flags.assign(kFlagsIntoSsa.begin(), kFlagsIntoSsa.end());
  for (int count = random.Between(1, 10); count > 0; --count) {
    const std::string_view name = random.Pick(kHarmlessFlags);
    flags.push_back(fmt::format("--{}{}", name, name.ends_with('=') ? std::to_string(random.Pick({2, 3, 8, 30})) : ""));
  }
  return flags;
}

}  // namespace shrike::fuzz

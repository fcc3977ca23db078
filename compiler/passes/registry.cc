// One row for each pass. A row is all it takes to reach the command line, the gate and the fuzzer.
#include <algorithm>

#include "compiler/passes/numeric/numeric.h"
#include "compiler/passes/pass.h"
#include "compiler/passes/values/values.h"

namespace shrike::passes {
namespace {

using analysis::kDominance;

std::vector<Pass> ValuePasses() {
  return {
      {.name = "opt_dce",
       .summary = "Erases instructions that nothing with an effect depends on.",
       .run = OptDce,
       .preserves = kDominance},
  };
}

}  // namespace

std::span<const Pass> AllPasses() {
  static const std::vector<Pass> passes = [] {
    std::vector<Pass> all;
    for (const auto group : {ValuePasses, NumericPasses}) std::ranges::move(group(), std::back_inserter(all));
    std::ranges::sort(all, {}, &Pass::name);
    return all;
  }();
  return passes;
}

}  // namespace shrike::passes

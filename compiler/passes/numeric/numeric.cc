#include "compiler/passes/numeric/numeric.h"

#include <algorithm>

#include "compiler/ir/walk.h"
#include "compiler/passes/pass.h"

namespace shrike::passes {

std::vector<Pass> NumericPasses() {
  using analysis::kDominance;
  return {
      {.name = "lower_idiv",
       .summary = "Replaces integer division and remainders with multiplications.",
       .run = LowerIdiv,
       .establishes = {Property::kNoDivision},
       .preserves = kDominance},
      {.name = "lower_int64",
       .summary = "Splits 64-bit integer arithmetic and conversions into 32-bit halves.",
       .run = LowerInt64,
       .needs = {Property::kNoDivision},
       .establishes = {Property::kNoInt64Arithmetic},
       .preserves = kDominance},
      {.name = "lower_bit_size",
       .summary = "Widens 8- and 16-bit integer arithmetic, and converts narrow numbers by way of 32 bits.",
       .run = LowerBitSize,
       .establishes = {Property::kNoNarrowArithmetic},
       .preserves = kDominance},
      {.name = "lower_subgroups",
       .summary = "Replaces reductions and scans with a ballot and shuffles.",
       .run = LowerSubgroups,
       .establishes = {Property::kNoReductions},
       .preserves = kDominance},
  };
}

bool ExpandAll(ir::Shader& shader, InstrPredicate matches, ir::Value (*expand)(ir::Builder&, ir::InstrId)) {
  std::vector<ir::InstrId> pending = AllInstrs(shader);
  std::erase_if(pending, [&](ir::InstrId instr) { return !matches(shader, instr); });
  std::ranges::reverse(pending);
  const bool progress = !pending.empty();
  while (!pending.empty()) {
    const ir::InstrId instr = pending.back();
    pending.pop_back();
    const ir::InstrId older = shader[instr].previous;
    ir::Builder builder = ir::Builder::Replacing(shader, instr);
    const ir::Value replacement = expand(builder, instr);
    for (ir::InstrId made = shader[instr].previous; made != older; made = shader[made].previous) {
      const ir::OpInfo& info = shader[made].info();
      if (info.kind == ir::OpKind::kAlu && info.result.is_float()) shader[made].attrs.exact = true;
      if (matches(shader, made)) pending.push_back(made);
    }
    shader.Replace(instr, replacement);
  }
  return progress;
}

}  // namespace shrike::passes

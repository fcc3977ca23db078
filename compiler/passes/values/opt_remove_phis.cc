// Replaces each phi that can only give one value. Sources that are the phi itself, an undef, or from an unreachable
// block do not count, and equal constants count as one. Removing a phi can expose another, so the sweep repeats.
#include <vector>

#include "compiler/ir/builder.h"
#include "compiler/ir/walk.h"
#include "compiler/passes/values/values.h"

namespace shrike::passes {
namespace {

using ir::Op;
using ir::Value;

bool AreEqual(const ir::Instr& a, const ir::Instr& b) {
  return &a == &b || (a.op == Op::kConst && b.op == Op::kConst && a.constant == b.constant);
}

bool Remove(ir::Shader& shader, const analysis::Dominance& dominance, Value phi) {
  Value only;
  for (uint32_t i = 0; i < shader[phi].num_srcs; ++i) {
    const ir::Src& src = shader.src(phi, i);
    if (src.value == phi || shader[src.value].op == Op::kUndef || !dominance.reachable(src.predecessor)) continue;
    if (only && !AreEqual(shader[only], shader[src.value])) return false;
    only = src.value;
  }
  const ir::NodeId block = shader[phi].block;
  if (!only || shader[only].op == Op::kConst) {
    // The function's first block dominates every use, and has no phis to step over.
    ir::Builder builder(shader, StartOf(shader, FirstBlock(shader, EnclosingBody(shader, block))));
    only = only ? builder.Const(shader.shape(phi), shader[only].constant) : builder.Undef(shader.shape(phi));
  } else if (shader[only].block == block || !dominance.Dominates(shader[only].block, block)) {
    return false;
  }
  shader.Replace(phi, only);
  return true;
}

}  // namespace

bool OptRemovePhis(PassContext& context) {
  ir::Shader& shader = context.shader;
  const analysis::Dominance& dominance = context.analyses.dominance();
  std::vector<Value> phis;
  for (const ir::NodeId block : dominance.blocks()) std::ranges::copy(Phis(shader, block), std::back_inserter(phis));

  // Enough for nested loops. A longer chain of phis, which only hostile input has, is left to the next run.
  constexpr int kMaxSweeps = 16;
  int sweeps = 0;
  while (sweeps < kMaxSweeps && std::erase_if(phis, [&](Value phi) { return Remove(shader, dominance, phi); }) != 0) {
    ++sweeps;
  }
  return sweeps != 0;
}

}  // namespace shrike::passes

// Value numbering in program order, with one hash table. An instruction is replaced by an equal one that dominates it.
// If the equal one does not, the newer takes its place in the table: in structured code, later blocks seldom want the
// older again. Loads and convergent ops merge only within a stretch of one block that has no side effect.
#include <cstdint>
#include <map>
#include <ranges>
#include <unordered_set>
#include <vector>

#include "compiler/ir/query.h"
#include "compiler/ir/walk.h"
#include "compiler/passes/values/expression.h"
#include "compiler/passes/values/values.h"

namespace shrike::passes {
namespace {

using ir::InstrId;
using ir::Op;

// Merges the phis of a reachable block that have the same sources.
bool MergePhis(ir::Shader& shader, ir::NodeId block) {
  bool changed = false;
  std::map<std::vector<ir::Value>, InstrId> seen;
  for (const InstrId phi : Phis(shader, block)) {
    std::map<ir::NodeId, ir::Value> by_predecessor;
    for (uint32_t i = 0; i < shader[phi].num_srcs; ++i) {
      by_predecessor[shader.src(phi, i).predecessor] = shader.operand(phi, i);
    }
    const auto values = std::views::values(by_predecessor);
    const auto [equal, is_new] = seen.try_emplace({values.begin(), values.end()}, phi);
    if (!is_new) shader.Replace(phi, equal->second);
    changed |= !is_new;
  }
  return changed;
}

}  // namespace

bool OptCse(PassContext& context) {
  ir::Shader& shader = context.shader;
  const analysis::Dominance& dominance = context.analyses.dominance();
  const ExpressionTraits traits(shader);
  std::unordered_set<Expression, ExpressionTraits, ExpressionTraits> table(shader.instr_limit() / 4, traits, traits);
  uint32_t stretch = 0;
  bool changed = false;
  for (const ir::NodeId block : dominance.blocks()) {
    if (!dominance.reachable(block)) continue;
    changed |= MergePhis(shader, block);
    ++stretch;
    for (const InstrId id : Instrs(shader, block)) {
      const ir::Instr& instr = shader[id];
      if (instr.op == Op::kPhi || instr.op == Op::kDeclReg) continue;
      if (!IsRemovable(shader, id)) {
        ++stretch;
        continue;
      }
      const Expression expression{id, IsReorderable(shader, id) ? 0 : stretch};
      const auto [found, is_new] = table.insert(expression);
      if (is_new) continue;
      if (dominance.Dominates(shader[found->id].block, block)) {
        MergeInto(shader, id, found->id);
        changed = true;
      } else {
        table.erase(found);
        table.insert(expression);
      }
    }
  }
  return changed;
}

}  // namespace shrike::passes

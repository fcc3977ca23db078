// Value numbering in program order, with one hash table. An instruction is replaced by an equal one that dominates it.
// If the equal one does not, the newer takes its place in the table: in structured code, later blocks seldom want the
// older again. Loads and convergent ops merge only within a stretch of one block that has no side effect.
#include <algorithm>
#include <bit>
#include <cstdint>
#include <map>
#include <ranges>
#include <unordered_set>
#include <vector>

#include "compiler/ir/query.h"
#include "compiler/ir/walk.h"
#include "compiler/passes/values/values.h"

namespace shrike::passes {
namespace {

using ir::InstrId;
using ir::Op;

// A source as one number: the value, and the part of the swizzle that is read.
uint64_t SourceKey(const ir::Shader& shader, InstrId id, uint32_t position) {
  const ir::Src& src = shader.src(id, position);
  uint64_t key = src.value.index;
  if (shader[id].kind() != ir::OpKind::kAlu) return key;
  for (uint32_t i = 0; i < ComponentsRead(shader[id], position); ++i) key = key << 2 | src.swizzle[i];
  return key;
}

struct Expression {
  InstrId id;
  // 0 for an instruction that may be merged anywhere.
  uint32_t stretch = 0;
};

// The hash function and the equality of expressions.
class ExpressionTraits {
 public:
  explicit ExpressionTraits(const ir::Shader& shader) : shader_(shader) {}

  size_t operator()(Expression expression) const {
    const ir::Instr& instr = shader_[expression.id];
    uint64_t hash = static_cast<uint64_t>(instr.op) | uint64_t{instr.shape.bits} << 16;
    const auto mix = [&](uint64_t word) { hash = (std::rotl(hash, 23) ^ word) * 0x9e3779b97f4a7c15; };
    mix(expression.stretch);
    for (const uint32_t word : {instr.attrs.var.index, instr.attrs.index, instr.attrs.base, instr.attrs.binding})
      mix(word);
    for (const uint64_t component : instr.constant) mix(component);
    for (uint32_t i = 0; i < instr.num_srcs; ++i) mix(Source(expression.id, i));
    return hash;
  }

  bool operator()(Expression a, Expression b) const {
    const ir::Instr& first = shader_[a.id];
    const ir::Instr& second = shader_[b.id];
    if (a.stretch != b.stretch || first.op != second.op || first.shape != second.shape) return false;
    if (first.constant != second.constant || first.num_srcs != second.num_srcs) return false;
    // The attributes of ALU ops are flags, which merge.
    if (first.kind() != ir::OpKind::kAlu && first.attrs != second.attrs) return false;
    for (uint32_t i = 0; i < first.num_srcs; ++i) {
      if (Source(a.id, i) != Source(b.id, i)) return false;
    }
    return true;
  }

 private:
  // With commutative sources in a fixed order.
  uint64_t Source(InstrId id, uint32_t position) const {
    if (position > 1 || !shader_[id].info().is(ir::op_property::kCommutative)) return SourceKey(shader_, id, position);
    const uint64_t a = SourceKey(shader_, id, 0);
    const uint64_t b = SourceKey(shader_, id, 1);
    return position == 0 ? std::min(a, b) : std::max(a, b);
  }

  const ir::Shader& shader_;
};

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
      if (ir::Instr& earlier = shader[found->id]; dominance.Dominates(earlier.block, block)) {
        earlier.attrs.exact |= instr.attrs.exact;
        earlier.attrs.relaxed &= instr.attrs.relaxed;
        shader.Replace(id, found->id);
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

// Value numbering in program order, with one hash table. An instruction is replaced by an equal one that dominates it.
// If the equal one does not, the newer takes its place in the table: in structured code, later blocks seldom want the
// older again. Loads and convergent ops merge only within a stretch of one block that has no side effect.
#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>
#include <vector>

#include "compiler/ir/query.h"
#include "compiler/ir/walk.h"
#include "compiler/passes/values/expression.h"
#include "compiler/passes/values/values.h"

namespace shrike::passes {
namespace {

using ir::InstrId;
using ir::Op;

// Open addressing, with room for all that will be inserted.
template <typename Key, typename Traits>
class FlatSet {
 public:
  FlatSet(size_t most, Traits traits) : traits_(traits), slots_(std::bit_ceil(most + most / 2 + 1)) {
    keys_.reserve(most);
  }

  // The equal key that the set now holds, and whether that is `key`.
  std::pair<Key*, bool> Insert(const Key& key) {
    const auto hash = static_cast<uint32_t>(traits_(key));
    for (size_t index = hash;; ++index) {
      Slot& slot = slots_[index & (slots_.size() - 1)];
      if (slot.number == 0) {
        keys_.push_back(key);
        slot = {hash, static_cast<uint32_t>(keys_.size())};
        return {&keys_.back(), true};
      }
      if (slot.hash == hash && traits_(keys_[slot.number - 1], key)) return {&keys_[slot.number - 1], false};
    }
  }

 private:
  struct Slot {
    uint32_t hash = 0;
    // From 1.
    uint32_t number = 0;
  };

  Traits traits_;
  std::vector<Slot> slots_;
  std::vector<Key> keys_;
};

// Phis of one reachable block are equal if they have the same sources, in any order.
struct PhiTraits {
  const ir::Shader& shader;

  size_t operator()(InstrId phi) const {
    uint64_t hash = 0;
    for (uint32_t i = 0; i < shader[phi].num_srcs; ++i) {
      const ir::Src& src = shader.src(phi, i);
      const uint64_t mixed = (uint64_t{src.predecessor.index} << 32 | src.value.index) * 0x9e3779b97f4a7c15;
      hash += (mixed ^ mixed >> 32) * 0x632be59bd9b4e019;
    }
    return hash >> 32;
  }

  bool operator()(InstrId a, InstrId b) const {
    if (shader[a].block != shader[b].block) return false;
    for (uint32_t i = 0; i < shader[a].num_srcs; ++i) {
      const ir::Src& src = shader.src(a, i);
      const bool in_order = shader.src(b, i).predecessor == src.predecessor;
      if (src.value != (in_order ? shader.operand(b, i) : shader.PhiValue(b, src.predecessor))) return false;
    }
    return true;
  }
};

}  // namespace

bool OptCse(PassContext& context) {
  ir::Shader& shader = context.shader;
  const analysis::Dominance& dominance = context.analyses.dominance();
  FlatSet<Expression, ExpressionTraits> table(shader.instr_limit(), ExpressionTraits(shader));
  FlatSet<InstrId, PhiTraits> phis(shader.instr_limit(), {shader});
  uint32_t stretch = 0;
  bool changed = false;
  for (const ir::NodeId block : dominance.blocks()) {
    if (!dominance.reachable(block)) continue;
    ++stretch;
    for (const InstrId id : Instrs(shader, block)) {
      const ir::Instr& instr = shader[id];
      if (instr.op == Op::kPhi) {
        const auto [equal, is_first] = phis.Insert(id);
        if (!is_first) shader.Replace(id, *equal);
        changed |= !is_first;
        continue;
      }
      if (instr.op == Op::kDeclReg) continue;
      if (!IsRemovable(shader, id)) {
        ++stretch;
        continue;
      }
      const Expression expression{id, IsReorderable(shader, id) ? 0 : stretch};
      const auto [found, is_new] = table.Insert(expression);
      if (is_new) continue;
      if (dominance.Dominates(shader[found->id].block, block)) {
        MergeInto(shader, id, found->id);
        changed = true;
      } else {
        *found = expression;
      }
    }
  }
  return changed;
}

}  // namespace shrike::passes

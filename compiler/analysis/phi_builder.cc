// Cytron et al., "Efficiently Computing Static Single Assignment Form": phis belong in the iterated dominance frontier
// of the assignments. Instead of renaming down the dominator tree, a read walks up it.
#include "compiler/analysis/phi_builder.h"

#include <utility>

#include "compiler/ir/control_flow.h"
#include "compiler/ir/walk.h"

namespace shrike::analysis {

using ir::NodeId;
using ir::Value;

PhiBuilder::Slot PhiBuilder::AddSlot(ir::Shape shape, std::span<const NodeId> writing_blocks) {
  SlotState& slot = slots_.emplace_back(SlotState{.shape = shape});
  std::vector<NodeId> pending(writing_blocks.begin(), writing_blocks.end());
  while (!pending.empty()) {
    const NodeId block = pending.back();
    pending.pop_back();
    for (const NodeId join : dominance_.frontier(block)) {
      if (slot.values.try_emplace(join.index).second) pending.push_back(join);
    }
  }
  return {static_cast<uint32_t>(slots_.size() - 1)};
}

void PhiBuilder::Write(Slot slot, NodeId block, Value value) { slots_[slot.index].values[block.index] = value; }

// The nearest dominator of `block` at which the slot has an entry, or else the farthest. After as many steps up the
// tree as there are entries, it is quicker to try each of those.
NodeId PhiBuilder::FindSource(const SlotState& slot, NodeId block) const {
  for (size_t steps = 0; steps <= slot.values.size(); ++steps) {
    if (slot.values.contains(block.index) || !dominance_.immediate_dominator(block)) return block;
    block = dominance_.immediate_dominator(block);
  }
  NodeId nearest = FirstBlock(shader_, EnclosingBody(shader_, block));
  for (const auto& [index, value] : slot.values) {
    if (dominance_.index({index}) > dominance_.index(nearest) && dominance_.Dominates({index}, block))
      nearest = {index};
  }
  return nearest;
}

Value PhiBuilder::Read(Slot slot, NodeId block) {
  auto& [shape, values] = slots_[slot.index];
  const NodeId source = FindSource(slots_[slot.index], block);
  const auto [entry, never_written] = values.try_emplace(source.index);
  if (never_written) {
    entry->second = InsertUndef(shader_, block, shape);
  } else if (!entry->second) {
    entry->second = shader_.Create(ir::Op::kPhi, shape, 0);
    const ir::InstrId last = std::exchange(last_phis_[source.index], entry->second);
    shader_.Place(entry->second, shader_.alive(last) ? After(shader_, last) : StartOf(shader_, source));
    open_phis_.push_back({slot, entry->second});
  }
  const Value value = entry->second;
  return values[block.index] = value;
}

void PhiBuilder::Finish() {
  while (!open_phis_.empty()) {
    const auto [slot, phi] = open_phis_.back();
    open_phis_.pop_back();
    for (const NodeId predecessor : dominance_.predecessors(shader_[phi].block)) {
      shader_.AddPhiSrc(phi, predecessor, Read(slot, predecessor));
    }
  }
}

}  // namespace shrike::analysis

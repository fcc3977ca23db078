// Cytron et al., "Efficiently Computing Static Single Assignment Form": phis belong in the iterated dominance frontier
// of the assignments. Instead of renaming down the dominator tree, a read walks up it.
#include "compiler/analysis/phi_builder.h"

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

Value PhiBuilder::Read(Slot slot, NodeId block) {
  auto& [shape, values] = slots_[slot.index];
  NodeId source = block;
  while (!values.contains(source.index) && dominance_.immediate_dominator(source)) {
    source = dominance_.immediate_dominator(source);
  }
  const auto [entry, never_written] = values.try_emplace(source.index);
  if (never_written) {
    entry->second = InsertUndef(shader_, block, shape);
  } else if (!entry->second) {
    entry->second = shader_.Create(ir::Op::kPhi, shape, 0);
    shader_.Place(entry->second, StartOf(shader_, source));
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

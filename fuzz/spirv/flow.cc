// Dominators follow Cooper, Harvey and Kennedy, "A simple, fast dominance algorithm".
#include "fuzz/spirv/flow.h"

#include <ranges>
#include <utility>

namespace shrike::fuzz::edit {

Flow::Flow(const Function& function) {
  for (const Block& block : function.blocks) nodes_[block.label].block = &block;
  Ids postorder;
  Search(function.blocks.front().label, postorder);
  FindDominators(postorder);
  FindExits(function.blocks.front().label);
}

void Flow::Search(Id label, Ids& postorder) {
  for (const Id next : nodes_[label].block->Successors()) {
    nodes_[next].predecessors.push_back(label);
    if (nodes_[next].predecessors.size() == 1) Search(next, postorder);
  }
  postorder.push_back(label);
  nodes_[label].order = postorder.size();
}

void Flow::FindDominators(const Ids& postorder) {
  for (bool changed = true; std::exchange(changed, false);) {
    for (size_t i = postorder.size() - 1; i-- > 0;) {
      Node& node = nodes_[postorder[i]];
      Id common = 0;
      for (Id other : node.predecessors) {
        if (other != postorder.back() && Dominator(other) == 0) continue;
        if (common == 0) common = other;
        while (common != other) {
          Id& lower = nodes_[common].order < nodes_[other].order ? common : other;
          lower = Dominator(lower);
        }
      }
      changed |= std::exchange(node.dominator, common) != common;
    }
  }
}

// A header places its merge block and continue target before anything inside can branch to them.
void Flow::FindExits(Id entry) {
  Ids pending;
  const auto place = [&](Id label, const Exits& exits) {
    if (std::exchange(nodes_[label].placed, true)) return;
    nodes_[label].exits = exits;
    pending.push_back(label);
  };
  for (place(entry, {}); !pending.empty();) {
    const Block& block = *nodes_[pending.back()].block;
    pending.pop_back();
    Exits inner = ExitsOf(block.label);
    if (const Instr* merge = block.merge()) {
      place(merge->operands[0], inner);
      if (block.code.back().op == OpSwitch) inner.switch_merge = merge->operands[0];
      if (block.heads_loop()) {
        inner = {merge->operands[0], merge->operands[1], 0, inner.must_go_on};
        if (inner.loop_continue == block.label) inner = {.must_go_on = true};
        place(merge->operands[1], {.must_go_on = true});
      }
    }
    for (const Id next : block.Successors()) place(next, inner);
  }
}

bool Flow::StrictlyDominates(Id above, Id below) const {
  while (below != 0 && Dominator(below) != above) below = Dominator(below);
  return above != 0 && below != 0;
}

}  // namespace shrike::fuzz::edit

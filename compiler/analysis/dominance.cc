// Cooper, Harvey and Kennedy, "A Simple, Fast Dominance Algorithm". Structured control flow is reducible and program
// order is a reverse postorder, so one sweep over the forward edges is enough.
#include "compiler/analysis/dominance.h"

#include <algorithm>
#include <ranges>

#include "compiler/ir/walk.h"

namespace shrike::analysis {

using ir::NodeId;

Dominance::Dominance(const ir::Shader& shader) {
  // Each table grows once.
  info_[{shader.node_limit()}] = {};
  order_.reserve(shader.node_limit());
  for (const ir::FunctionId function : shader.functions.ids()) {
    info_[FirstBlock(shader, shader[function].body)].reachable = true;
    for (const NodeId block : Blocks(shader, shader[function].body)) {
      info_[block].index = order_.size();
      info_[block].function = function;
      order_.push_back(block);
      FindDominator(block);
      for (const NodeId successor : Successors(shader, block)) {
        if (successor) info_[successor].predecessors.push_back(block);
      }
    }
  }
  NumberTree();
  for (const NodeId block : order_) AddToFrontiers(block);
}

void Dominance::FindDominator(NodeId block) {
  NodeId dominator;
  // From the last, so that the many exits of a loop climb the tree once between them.
  for (const NodeId predecessor : std::views::reverse(predecessors(block))) {
    if (reachable(predecessor)) dominator = dominator ? CommonDominator(dominator, predecessor) : predecessor;
  }
  info_[block].dominator = dominator;
  if (dominator) info_[block].reachable = true;
}

void Dominance::NumberTree() {
  for (const NodeId block : std::views::reverse(order_)) {
    if (const NodeId parent = immediate_dominator(block)) info_[parent].subtree_size += info_[block].subtree_size;
  }
  // For each block, the number that its next child gets.
  std::vector<uint32_t> next(order_.size());
  for (const NodeId id : order_) {
    Block& block = info_[id];
    if (block.dominator) {
      block.preorder = next[index(block.dominator)];
      next[index(block.dominator)] += block.subtree_size;
    }
    next[block.index] = block.preorder + 1;
  }
}

void Dominance::AddToFrontiers(NodeId block) {
  for (NodeId runner : predecessors(block)) {
    if (!reachable(runner)) continue;
    for (; runner != immediate_dominator(block); runner = immediate_dominator(runner)) {
      std::vector<NodeId>& frontier = info_[runner].frontier;
      if (!frontier.empty() && frontier.back() == block) break;
      frontier.push_back(block);
    }
  }
}

bool Dominance::Dominates(NodeId a, NodeId b) const {
  const Block& first = info_[a];
  const Block& second = info_[b];
  if (first.function != second.function) return false;
  if (!second.reachable) return first.index <= second.index;
  return first.reachable && second.preorder >= first.preorder && second.preorder < first.preorder + first.subtree_size;
}

NodeId Dominance::CommonDominator(NodeId a, NodeId b) const {
  while (a != b) {
    NodeId& later = index(a) > index(b) ? a : b;
    later = immediate_dominator(later);
  }
  return a;
}

bool Dominance::operator==(const Dominance& other) const {
  return order_ == other.order_ &&
         std::ranges::all_of(order_, [&](NodeId block) { return info_[block] == other.info_[block]; });
}

}  // namespace shrike::analysis

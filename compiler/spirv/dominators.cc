// A block's immediate dominator is the common ancestor of its forward predecessors. Each node also has a shortcut to a
// higher one, as in Myers, "An Applicative Random-Access Stack", so that every query takes logarithmic time.
#include "compiler/spirv/dominators.h"

namespace shrike::spirv {

void DominatorTree::AddEdge(BlockIndex from, BlockIndex to) {
  const bool reached = to == 0 || nodes_[to].depth != 0;
  if (reached && Dominates(to, from)) return;
  const BlockIndex parent = reached ? CommonAncestor(nodes_[to].parent, from) : from;
  const Node& above = nodes_[parent];
  const Node& skipped = nodes_[above.shortcut];
  const bool doubles = above.depth - skipped.depth == skipped.depth - nodes_[skipped.shortcut].depth;
  nodes_[to] = {above.depth + 1, parent, doubles ? skipped.shortcut : parent};
}

BlockIndex DominatorTree::Ancestor(BlockIndex block, uint32_t depth) const {
  while (nodes_[block].depth > depth) {
    const Node& node = nodes_[block];
    block = nodes_[node.shortcut].depth >= depth ? node.shortcut : node.parent;
  }
  return block;
}

BlockIndex DominatorTree::CommonAncestor(BlockIndex a, BlockIndex b) const {
  a = Ancestor(a, nodes_[b].depth);
  b = Ancestor(b, nodes_[a].depth);
  while (a != b) {
    const bool apart = nodes_[a].shortcut != nodes_[b].shortcut;
    a = apart ? nodes_[a].shortcut : nodes_[a].parent;
    b = apart ? nodes_[b].shortcut : nodes_[b].parent;
  }
  return a;
}

}  // namespace shrike::spirv

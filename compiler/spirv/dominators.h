// The dominator tree of one SPIR-V function, grown while its blocks are translated.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace shrike::spirv {

// A block's position in its function. The entry block is 0.
using BlockIndex = uint32_t;
inline constexpr BlockIndex kNoBlock = UINT32_MAX;

class DominatorTree {
 public:
  explicit DominatorTree(size_t blocks = 0) : nodes_(blocks) {}

  // Records an edge from a block that was entered. All of a block's forward edges come before its own.
  void AddEdge(BlockIndex from, BlockIndex to);
  // Of blocks that some recorded edge reaches, or the entry block.
  bool Dominates(BlockIndex a, BlockIndex b) const { return Ancestor(b, nodes_[a].depth) == a; }

 private:
  struct Node {
    uint32_t depth = 0;
    BlockIndex parent = 0;
    BlockIndex shortcut = 0;
  };

  BlockIndex Ancestor(BlockIndex block, uint32_t depth) const;
  BlockIndex CommonAncestor(BlockIndex a, BlockIndex b) const;

  std::vector<Node> nodes_;
};

}  // namespace shrike::spirv

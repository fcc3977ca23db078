// The control-flow graph and dominator tree of every function.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "compiler/ir/shader.h"

namespace shrike::analysis {

class Dominance {
 public:
  explicit Dominance(const ir::Shader& shader);

  // All blocks in program order, in which every block comes after its dominators.
  std::span<const ir::NodeId> blocks() const { return order_; }
  uint32_t index(ir::NodeId block) const { return info_[block].index; }
  // In program order, unreachable ones included.
  std::span<const ir::NodeId> predecessors(ir::NodeId block) const { return info_[block].predecessors; }
  bool reachable(ir::NodeId block) const { return info_[block].reachable; }

  // None for a function's first block and for unreachable blocks.
  ir::NodeId immediate_dominator(ir::NodeId block) const { return info_[block].dominator; }
  // In program order.
  std::span<const ir::NodeId> frontier(ir::NodeId block) const { return info_[block].frontier; }
  // A block dominates itself. An unreachable block is dominated by all that come before it in its function.
  bool Dominates(ir::NodeId a, ir::NodeId b) const;
  // The nearest block that dominates two reachable blocks of one function.
  ir::NodeId CommonDominator(ir::NodeId a, ir::NodeId b) const;

  // Whether both describe the same blocks in the same way.
  bool operator==(const Dominance& other) const;

 private:
  struct Block {
    uint32_t index = 0;
    ir::FunctionId function;
    bool reachable = false;
    ir::NodeId dominator;
    // The block's subtree of the dominator tree is [preorder, preorder + subtree_size).
    uint32_t preorder = 0;
    uint32_t subtree_size = 1;
    std::vector<ir::NodeId> predecessors;
    std::vector<ir::NodeId> frontier;

    bool operator==(const Block&) const = default;
  };

  void FindDominator(ir::NodeId block);
  void NumberTree();
  void AddToFrontiers(ir::NodeId block);

  std::vector<ir::NodeId> order_;
  ir::IdMap<ir::NodeId, Block> info_;
};

}  // namespace shrike::analysis

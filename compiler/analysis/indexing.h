// Positions in program order, which answer "which comes first" and "what lies inside what" in constant time.
// ir::Numbering has the numbers that blocks and values are printed with.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "compiler/ir/shader.h"

namespace shrike::analysis {

class Indexing {
 public:
  explicit Indexing(const ir::Shader& shader);

  // Positions rise through the whole shader. 0 stands for anything made later. An if's condition counts as the last
  // instruction of the block before it.
  uint32_t position(ir::InstrId instr) const { return positions_[instr]; }
  // Everything in a block, an if, a loop or a body lies strictly between these two.
  uint32_t begin(ir::NodeId node) const { return nodes_[node].begin; }
  uint32_t end(ir::NodeId node) const { return nodes_[node].end; }
  // A node contains itself.
  bool Contains(ir::NodeId outer, ir::NodeId inner) const {
    return begin(outer) <= begin(inner) && end(inner) <= end(outer);
  }

  // The instructions that have a result, in program order.
  std::span<const ir::Value> values() const { return values_; }

  bool operator==(const Indexing& other) const { return order_ == other.order_ && values_ == other.values_; }

 private:
  struct NodePlace {
    uint32_t begin = 0;
    uint32_t end = 0;
  };

  void Visit(const ir::Shader& shader, ir::NodeId node);
  uint32_t Next(uint32_t handle);

  // The handle at each position.
  std::vector<uint32_t> order_;
  std::vector<ir::Value> values_;
  ir::IdMap<ir::InstrId, uint32_t> positions_;
  ir::IdMap<ir::NodeId, NodePlace> nodes_;
};

}  // namespace shrike::analysis

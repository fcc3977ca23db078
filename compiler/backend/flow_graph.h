// The edges along which the registers of one file live, and the loops of a program.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "compiler/backend/machine_ir.h"

namespace shrike::backend {

// The wave's graph for scalar registers, and the lanes' for vector ones. Edges from unreachable blocks are left out.
class FlowGraph {
 public:
  FlowGraph(const Program& program, File file);

  bool reachable(uint32_t block) const { return block == 0 || !predecessors(block).empty(); }
  std::span<const uint32_t> successors(uint32_t block) const { return successors_.Of(block); }
  // In rising order.
  std::span<const uint32_t> predecessors(uint32_t block) const { return predecessors_.Of(block); }

 private:
  struct Lists {
    std::vector<uint32_t> starts;
    std::vector<uint32_t> blocks;

    std::span<const uint32_t> Of(uint32_t block) const {
      return std::span(blocks).subspan(starts[block], starts[block + 1] - starts[block]);
    }
  };

  Lists successors_;
  Lists predecessors_;
};

// The blocks from the target of backward branches to the last of those branches. It is entered from the block before.
struct Loop {
  uint32_t first_block = 0;
  uint32_t last_block = 0;
  // 0 for the whole program, which stands first among the loops and is its own parent.
  uint32_t depth = 0;
  uint32_t parent = 0;
};

class Loops {
 public:
  explicit Loops(const Program& program);

  const Loop& around(uint32_t block) const { return loops_[innermost_[block]]; }
  // The outermost loop that holds `block`, starts after block `outside` and is deeper than `depth`. Null if none does.
  const Loop* Outermost(uint32_t block, uint32_t outside, uint32_t depth = 0) const;

 private:
  std::vector<Loop> loops_;
  std::vector<uint32_t> innermost_;
};

}  // namespace shrike::backend

// Which registers of a file are taken in which gaps.
#pragma once

#include <bitset>
#include <cstdint>
#include <span>
#include <vector>

#include "compiler/backend/allocate/live_ranges.h"
#include "compiler/isa/instruction.h"

namespace shrike::backend {

using RegisterSet = std::bitset<isa::kVgprCount>;

// A segment tree over the gaps, so that a range costs the logarithm of the program's length.
class Occupancy {
 public:
  explicit Occupancy(uint32_t gaps) : gaps_(gaps), nodes_(2 * size_t{gaps}) {}

  RegisterSet TakenIn(std::span<const Range> ranges) const;
  void Take(std::span<const Range> ranges, uint32_t first, uint32_t size);

 private:
  struct Node {
    // Of the gaps below the node.
    RegisterSet in_all;
    RegisterSet in_some;
  };

  uint32_t gaps_;
  // The children of node N are 2 N and 2 N + 1, and the leaves come last.
  std::vector<Node> nodes_;
};

}  // namespace shrike::backend

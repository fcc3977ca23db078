// The stretch of the program in which each virtual register needs its place.
#pragma once

#include <cstdint>
#include <vector>

#include "compiler/backend/machine_ir.h"

namespace shrike::backend {

// Instruction I of the program reads at position 2 I and writes at 2 I + 1. Both ends belong to the interval.
struct Interval {
  uint32_t id = 0;
  uint32_t start = 0;
  uint32_t end = 0;
};

// One for each virtual register that the program mentions, in order of their starts.
std::vector<Interval> FindLiveIntervals(const Program& program);

}  // namespace shrike::backend

// Coalescing: which virtual registers share a place, and which would like to.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "compiler/backend/allocate/live_ranges.h"
#include "compiler/backend/machine_ir.h"

namespace shrike::backend {

// A move is saved, or an encoding shortened, if a bundle starts this far after another.
struct Affinity {
  uint32_t other = 0;
  int32_t distance = 0;
};

// Registers of one file and size that phis join, and no two of which are live at once.
struct Bundle {
  std::vector<uint32_t> members;
  // In rising order, and apart.
  std::vector<Range> ranges;
  // Where the launch leaves one of the members.
  std::optional<uint32_t> launched_in;
  std::vector<Affinity> affinities;
};

// By the number of one member. The other entries are empty.
std::vector<Bundle> Coalesce(const Program& program, const Liveness& liveness);

}  // namespace shrike::backend

// Chooses the place of each virtual register of one file.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "compiler/backend/allocate/live_intervals.h"
#include "compiler/backend/machine_ir.h"

namespace shrike::backend {

// A scalar tuple starts at a multiple of this.
constexpr uint32_t Alignment(File file, uint32_t size) { return file == File::kVector ? 1 : size < 4 ? size : 4; }

struct Assignment {
  // By virtual register. Those of the other file are not filled in.
  std::vector<Place> places;
  uint32_t spills = 0;
  uint32_t slots = 0;
};

// Uses the registers below `pool`, and as many spill slots as it must.
Assignment AssignPlaces(const Program& program, std::span<const Interval> intervals, File file, uint32_t pool);

}  // namespace shrike::backend

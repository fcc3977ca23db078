// Chooses where each virtual register of one file is at each of its mentions.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "compiler/backend/allocate/bundles.h"
#include "compiler/backend/allocate/live_ranges.h"
#include "compiler/backend/machine_ir.h"

namespace shrike::backend {

// A scalar tuple starts at a multiple of this.
constexpr uint32_t Alignment(File file, uint32_t size) { return file == File::kVector ? 1 : size < 4 ? size : 4; }

// Where a spilled register stays for some of its mentions. Every write goes to its slot as well.
struct Stay {
  uint32_t first_register = 0;
  // Whether this mention is the one before which it is reloaded.
  bool reloads = false;
};

// A spilled register that stays for all of a loop, and is reloaded at the end of the block before.
struct LoopReload {
  uint32_t block = 0;
  uint32_t id = 0;
  uint32_t first_register = 0;
};

struct Assignment {
  // By virtual register: its register or its slot. Those of the other file are not filled in.
  std::vector<Place> homes;
  // By the number of a mention. Empty if nothing is spilled.
  std::vector<std::optional<Stay>> stays;
  std::vector<LoopReload> loop_reloads;
  uint32_t spills = 0;
  uint32_t slots = 0;
};

// What both ways of assigning take.
struct AssignmentProblem {
  const Program& program;
  const Liveness& liveness;
  std::span<const Bundle> bundles;
  File file;
};

// Uses the registers below `pool`, and vcc. Nothing if they are too few.
std::optional<Assignment> AssignWithoutSpills(const AssignmentProblem& problem, uint32_t pool);
// Uses the registers below `pool`, and as many slots as it must.
Assignment AssignWithSpills(const AssignmentProblem& problem, uint32_t pool);

}  // namespace shrike::backend

// How far the doubt about an undecided branch reaches.
//
// A sweep from the branch visits blocks in structured order until all paths have met in one later block. A lane gets
// there whichever way it went, so only what the visited blocks can change is lost.
#pragma once

#include <cstdint>
#include <vector>

#include "oracle/reference/program.h"

namespace shrike::oracle::reference {

struct Extent {
  static constexpr uint32_t kReturn = UINT32_MAX;

  // The block where the paths meet.
  uint32_t join = kReturn;
  // Of the blocks in between and all that they call, with the join's phis or the function's result.
  Effects effects;
};

Extent FindExtent(const Program& program, const Function& function, uint32_t branching_block);

}  // namespace shrike::oracle::reference

// What a SPIR-V program's instructions, rather than its declarations, say about the inputs that suit it.
#pragma once

#include <cstdint>
#include <set>
#include <vector>

#include "oracle/spirv/module.h"

namespace shrike::oracle {

struct Usage {
  bool prints = false;
  bool has_float_controls = false;
  bool divides_by_input = false;
  bool divides_signed = false;
  // The variables that are sampled with a depth reference, or their image types where the variable is not evident.
  std::set<Id> compared;
  // The types of the pointers that are made from integers.
  std::vector<const SpirvType*> integer_pointers;
  // As in Interface.
  uint32_t index_limit = 0;
};

// Call it inside a Guard.
Usage FindUsage(const SpirvModule& module);

}  // namespace shrike::oracle

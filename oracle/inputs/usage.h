// What a SPIR-V program's instructions, rather than its declarations, say about the inputs that suit it.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <vector>

#include "oracle/spirv/module.h"

namespace shrike::oracle {

struct Usage {
  bool prints = false;
  bool asks_residency = false;
  bool has_scene_addresses = false;
  bool calls_shaders = false;
  bool has_float_controls = false;
  bool divides_by_input = false;
  bool divides_signed = false;
  // The variables that are sampled with a depth reference, or their image types where the variable is not evident.
  std::set<Id> compared;
  // The types of the pointers that are made from integers.
  std::vector<const SpirvType*> integer_pointers;
  // For each untyped variable, the buffers, images, samplers and scenes that the program takes it to hold.
  std::map<Id, std::vector<const SpirvType*>> views;
  // As in Interface.
  uint32_t index_limit = 0;
};

// Call it inside a Guard.
Usage FindUsage(const SpirvModule& module);

}  // namespace shrike::oracle

// What only a look at the whole shader tells about its memory: which must be accessed by byte, and how.
#pragma once

#include <cstdint>
#include <vector>

#include "compiler/spirv/writer/context.h"

namespace shrike::spirv::writer {

struct MemorySurvey {
  // The values that may hold the address of a buffer, and the bindings whose address is taken.
  ir::IdMap<ir::Value, bool> made_up;
  std::vector<Binding> addressed;

  // What is accessed by byte: single variables, all of shared memory, all push constants.
  ir::IdMap<ir::VarId, bool> is_flat;
  bool flat_shared = false;
  bool flat_push = false;
  // The block of push constants in use, unless `flat_push`.
  ir::VarId used_push;

  // The layout of shared memory, for when it is flat.
  ir::IdMap<ir::VarId, uint32_t> shared_offsets;
  uint32_t shared_bytes = 0;
  // Whether shared memory has accesses that cannot be made of whole words.
  bool shared_views = false;
  bool narrow_scratch_stores = false;
};

MemorySurvey SurveyMemory(const Context& context);

}  // namespace shrike::spirv::writer

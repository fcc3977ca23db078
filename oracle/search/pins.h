// A user's Steering, read against the names and types of one module. A mistake in it abandons the enclosing Guard.
#pragma once

#include <cstdint>
#include <vector>

#include "oracle/search/constants.h"
#include "oracle/search/steering.h"
#include "oracle/spirv/module.h"

namespace shrike::oracle::search {

// A scalar among the push constants.
struct PushPin {
  uint32_t offset = 0;
  uint32_t bytes = 0;
  uint64_t bits = 0;
};

Specialization PinSpecialization(const Steering& steering, std::span<const SpecConstant> constants);
std::vector<PushPin> PinPushConstants(const Steering& steering, const SpirvModule& module);
// The buffers and the dispatch must be ones that the module has.
void CheckPinnedResources(const Steering& steering, const SpirvModule& module);

}  // namespace shrike::oracle::search

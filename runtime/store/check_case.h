// The rules that engines rely on, for cases that come from outside.
#pragma once

#include <cstdint>

#include "runtime/base/error.h"
#include "runtime/device/case.h"

namespace shrike {

inline constexpr uint32_t kMaxStoredSubgroupSize = 128;
inline constexpr uint32_t kMaxStoredWorkgroups = 1 << 20;
inline constexpr uint32_t kMaxStoredPrimitiveSize = 1024;
inline constexpr uint32_t kMaxStoredDescriptors = 1 << 16;
inline constexpr uint32_t kMaxStoredMemories = 1 << 16;

// Checks all that case.h promises. Whether the case suits a program is for the engine to find out.
Result<void> CheckCase(const Case& launch);

}  // namespace shrike

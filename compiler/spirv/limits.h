// What bounds the front end's time, memory and recursion. The IR's limits on nesting and sizes apply too.
#pragma once

#include <cstdint>

namespace shrike::spirv {

inline constexpr uint32_t kMaxModuleWords = 1 << 22;
inline constexpr uint32_t kMaxIds = 1 << 20;
inline constexpr uint32_t kMaxCallDepth = 256;
inline constexpr uint32_t kMaxIrInstructions = 1 << 20;
// A step is an instruction or a part of a composite that is translated. A short module can describe a huge composite.
inline constexpr uint32_t kMaxSteps = 1 << 21;

}  // namespace shrike::spirv

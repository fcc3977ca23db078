// Limits on a generated case. An interface that needs more is unsupported.
#pragma once

#include <cstdint>

namespace shrike::oracle {

inline constexpr uint64_t kMaxCaseBytes = 8 << 20;
inline constexpr uint32_t kMaxCaseDescriptors = 1 << 14;
// In a workgroup or a primitive.
inline constexpr uint32_t kMaxGroupInvocations = 1024;
// Into or out of a primitive.
inline constexpr uint32_t kMaxPrimitiveVertices = 1024;
inline constexpr uint32_t kMaxDataNesting = 80;

}  // namespace shrike::oracle

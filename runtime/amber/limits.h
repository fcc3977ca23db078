// The limits on a script, which docs/amber.md lists.
#pragma once

#include <cstdint>
#include <string_view>

#include "runtime/base/error.h"

namespace shrike::amber {

inline constexpr uint64_t kMaxScriptBytes = 16 << 20;
inline constexpr uint64_t kMaxBufferBytes = 64 << 20;
inline constexpr uint64_t kMaxTotalBufferBytes = 256 << 20;
// Of each kind: buffers, samplers, pipelines, a pipeline's descriptors, and so on.
inline constexpr uint64_t kMaxObjects = 1024;
inline constexpr uint64_t kMaxShaders = 256;
inline constexpr uint64_t kMaxFramebufferSide = 4096;
inline constexpr uint64_t kMaxColorAttachments = 8;
inline constexpr uint64_t kMaxRepeats = 1 << 16;
inline constexpr uint64_t kMaxWorkgroups = 1 << 20;
inline constexpr uint64_t kMaxInvocations = 1 << 24;
// In all the instances of one draw.
inline constexpr uint64_t kMaxVertices = 1 << 20;

inline void CheckLimit(std::string_view what, uint64_t value, uint64_t limit) {
  if (value > limit) Unsupported("{} is {}; the limit is {}", what, value, limit);
}

}  // namespace shrike::amber

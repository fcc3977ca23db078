// The float fields of a wave's MODE register, with the hardware's numbers.
#pragma once

#include <cstdint>

namespace shrike::emulator {

enum class Rounding : uint8_t { kNearestEven, kUp, kDown, kTowardZero };
enum class Denormals : uint8_t { kFlush, kFlushResults, kFlushSources, kKeep };

struct FloatMode {
  Rounding round32 = Rounding::kNearestEven;
  Rounding round16_64 = Rounding::kNearestEven;
  Denormals denormals32 = Denormals::kKeep;
  Denormals denormals16_64 = Denormals::kKeep;

  bool operator==(const FloatMode&) const = default;
};

}  // namespace shrike::emulator

// Values across the lanes of a wave, and values with their poison.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

namespace shrike::emulator {

inline constexpr uint32_t kLanes = 32;

// One word in each lane. A wider value is several of these in a row, low word first.
using Lanes = std::array<uint32_t, kLanes>;
using LaneMask = uint32_t;

// A set bit of `poison` says that the same bit of `bits` comes from something that was never written.
struct Value {
  uint64_t bits = 0;
  uint64_t poison = 0;
};

constexpr uint64_t LowBits(uint32_t count) { return count >= 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1; }

// Testing against a table vectorises on processors that cannot shift each lane by its own amount.
inline constexpr Lanes kLaneBits = [] {
  Lanes bits = {};
  for (uint32_t lane = 0; lane < kLanes; ++lane) bits[lane] = 1U << lane;
  return bits;
}();

constexpr bool HasLane(LaneMask mask, uint32_t lane) { return (mask & kLaneBits[lane]) != 0; }

inline LaneMask NonZeroLanes(const Lanes& words) {
  LaneMask mask = 0;
  for (uint32_t lane = 0; lane < kLanes; ++lane) mask |= kLaneBits[lane] & -uint32_t{words[lane] != 0};
  return mask;
}

// Gives each lane its bit of the mask, as 0 or 1.
inline void ExpandMask(LaneMask mask, Lanes& into) {
  for (uint32_t lane = 0; lane < kLanes; ++lane) into[lane] = HasLane(mask, lane);
}

// Copies the bits under `field` in the given lanes.
inline void Blend(Lanes& __restrict into, const Lanes& __restrict from, LaneMask lanes, uint32_t field = ~0U) {
  for (uint32_t lane = 0; lane < kLanes; ++lane) {
    into[lane] ^= (into[lane] ^ from[lane]) & field & -uint32_t{HasLane(lanes, lane)};
  }
}

// `for (uint32_t lane : EachLane(mask))` visits the lanes of a mask in order.
class EachLane {
 public:
  explicit EachLane(LaneMask mask) : rest_(mask) {}

  EachLane begin() const { return *this; }
  EachLane end() const { return EachLane(0); }
  uint32_t operator*() const { return std::countr_zero(rest_); }
  void operator++() { rest_ &= rest_ - 1; }
  bool operator==(const EachLane&) const = default;

 private:
  LaneMask rest_;
};

}  // namespace shrike::emulator

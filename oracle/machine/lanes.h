// Sets of the lanes of a subgroup.
#pragma once

#include <bit>
#include <cstdint>

namespace shrike::oracle {

inline constexpr uint32_t kMaxSubgroupSize = 128;

using LaneMask = unsigned __int128;

constexpr LaneMask LaneBit(uint32_t lane) { return LaneMask{1} << lane; }
constexpr LaneMask LanesBelow(uint32_t count) { return count >= kMaxSubgroupSize ? ~LaneMask{0} : LaneBit(count) - 1; }
constexpr bool HasLane(LaneMask lanes, uint64_t lane) { return lane < kMaxSubgroupSize && (lanes >> lane & 1) != 0; }

constexpr uint32_t CountLanes(LaneMask lanes) {
  return std::popcount(static_cast<uint64_t>(lanes)) + std::popcount(static_cast<uint64_t>(lanes >> 64));
}

// Of a set that is not empty.
constexpr uint32_t FirstLane(LaneMask lanes) {
  const auto low = static_cast<uint64_t>(lanes);
  return low != 0 ? std::countr_zero(low) : 64 + std::countr_zero(static_cast<uint64_t>(lanes >> 64));
}

// for (const uint32_t lane : EachLane(mask)), in ascending order.
class EachLane {
 public:
  explicit EachLane(LaneMask lanes) : rest_(lanes) {}

  EachLane begin() const { return *this; }
  static EachLane end() { return EachLane(0); }
  uint32_t operator*() const { return FirstLane(rest_); }
  void operator++() { rest_ &= rest_ - 1; }
  bool operator==(const EachLane&) const = default;

 private:
  LaneMask rest_;
};

}  // namespace shrike::oracle

// Seeded random choices that are the same with every standard library, which <random>'s distributions are not.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <iterator>

namespace shrike {

// SplitMix64 (Steele, Lea and Flood, "Fast splittable pseudorandom number generators").
class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  uint64_t Next() {
    uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }

  // A number in [0, count).
  uint32_t Below(uint64_t count) { return static_cast<uint32_t>(Next() % count); }
  // A number in [low, high].
  int32_t Between(int32_t low, int32_t high) { return static_cast<int32_t>(low + Below(int64_t{high} - low + 1)); }
  bool OneIn(uint32_t count) { return Below(count) == 0; }

  // One element of a non-empty range.
  template <typename Range>
  auto Pick(const Range& range) {
    return *(std::begin(range) + Below(std::size(range)));
  }
  template <typename T>
  T Pick(std::initializer_list<T> choices) {
    return choices.begin()[Below(choices.size())];
  }

 private:
  uint64_t state_;
};

}  // namespace shrike

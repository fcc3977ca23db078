// What is known about the bits of a value, read as an unsigned integer, as a signed one and as a float.
//
// A range says nothing about a value that is undefined, and an undef may have any bits, at each use anew. Two uses are
// taken to agree only in a square and in a loop's exit test, whose results are undefined if their operand is.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "compiler/ir/shader.h"

namespace shrike::analysis {

// Bounds are inclusive.
struct IntegerRange {
  uint32_t bits = 0;
  uint64_t low = 0;
  uint64_t high = 0;
  int64_t signed_low = 0;
  int64_t signed_high = 0;
  // The bits that are known to be 0, and to be 1.
  uint64_t zeros = 0;
  uint64_t ones = 0;

  bool operator==(const IntegerRange&) const = default;
};

// Bounds are floats of the value's size, and do not tell the zeros apart. Those of sums and products hold for the
// unrounded result too, so a later pass may still fuse or regroup them.
struct FloatRange {
  double low = -INFINITY;
  double high = INFINITY;
  // It is never a NaN. The other members describe the values that are not.
  bool number = false;
  // An integer or an infinity.
  bool whole = false;

  bool finite() const { return number && std::isfinite(low) && std::isfinite(high); }
  bool operator==(const FloatRange&) const = default;
};

struct ValueRange {
  IntegerRange integer;
  FloatRange real;

  static ValueRange Any(uint32_t bits);
  static ValueRange Of(uint64_t value, uint32_t bits);
  // The values of this range that are also the low bits of an integer from `low` to `high`.
  ValueRange Within(__int128 low, __int128 high) const;

  bool Contains(uint64_t value) const;
  bool operator==(const ValueRange&) const = default;
};

ValueRange Union(const ValueRange& a, const ValueRange& b);

// The result of an ALU op other than a vec. `square` says that the first two operands are one value.
ValueRange RangeOfAlu(ir::Op op, uint32_t result_bits, std::span<const ValueRange> operands, bool square = false);

// Answers on demand and remembers. It is no part of Analyses: a pass makes one, and may go on replacing values by equal
// ones. An answer can be sharper for the questions that came before it, so ask in program order.
class ValueRanges {
 public:
  explicit ValueRanges(const ir::Shader& shader) : shader_(shader) {}

  ValueRange Of(ir::Value value, uint32_t component = 0) { return Query(value, component, kMaxDepth); }
  // Drops the answers about one value. Erasing a value needs no call, since its handle is never given out again.
  void Forget(ir::Value value);

 private:
  static constexpr int kMaxDepth = 12;

  struct Entry {
    ValueRange range;
    int depth = 0;
  };
  struct Guess;

  ValueRange Query(ir::Value value, uint32_t component, int depth, Guess* guess = nullptr);
  ValueRange Compute(ir::Value value, uint32_t component, int depth, Guess* guess);
  ValueRange OfLoopPhi(ir::Value phi, uint32_t component, int depth);
  ValueRange PastExitTest(ir::Value phi, uint32_t component, const ValueRange& range, int depth);

  const ir::Shader& shader_;
  std::vector<Entry> entries_;
  // For each component of a value: 0, or 1 more than its index in `entries_`.
  ir::IdMap<ir::Value, std::array<uint32_t, ir::kMaxComponents>> known_;
};

}  // namespace shrike::analysis

// Bytes, with what is known of each.
//
// A byte is exact, unknown, undefined or arbitrary. A value that says more than its bits (a bounded float, or poison)
// is also kept whole, and comes back from a load of the same place and width for as long as none of its bytes is
// overwritten.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <unordered_map>
#include <utility>
#include <vector>

#include "oracle/value/value.h"
#include "runtime/base/bytes.h"

namespace shrike::oracle {

struct ByteRange {
  uint32_t offset = 0;
  uint32_t size = 0;

  bool operator==(const ByteRange&) const = default;
};

// Of the words that were stored to, those that a later run can be held to, and the others.
struct WordCounts {
  uint64_t compared = 0;
  uint64_t unknown = 0;
};

// Callers check that their ranges lie inside. Widths are 8, 16, 32 or 64.
class TrackedBytes {
 public:
  TrackedBytes() = default;
  // Every byte starts exact.
  explicit TrackedBytes(Bytes bytes) : bytes_(std::move(bytes)) {}

  uint32_t size() const { return static_cast<uint32_t>(bytes_.size()); }
  const Bytes& nominal() const { return bytes_; }
  Bytes TakeNominal() && { return std::move(bytes_); }
  // Whether it is still as it was constructed.
  bool untouched() const { return states_.empty(); }
  // Whether the byte was stored to since it was last undefined.
  bool stored(uint32_t offset) const;

  Value Load(uint32_t offset, unsigned width) const;
  void Store(uint32_t offset, const Value& value);
  void CopyFrom(const TrackedBytes& source, ByteRange from, uint32_t to);

  // These keep the nominal bytes. Undefined bytes no longer count as stored to.
  void Forget(ByteRange range);
  void Undefine(ByteRange range);

  // A place, and what may lie there.
  struct Cell {
    uint32_t offset = 0;
    Value value;
  };
  // The first place where `later`, of the same size, holds what these bytes do not admit and `excused` does not excuse.
  std::optional<Cell> FindDeparture(ByteSpan later, const std::function<bool(const Cell&)>& excused = {}) const;
  // The first place that is known here, that one of the two stored to, and that is arbitrary in `later`, or merely
  // unknown if `certain` is false.
  std::optional<Cell> FindLoss(const TrackedBytes& later, bool certain) const;
  WordCounts Count() const;

 private:
  void Touch();
  // The whole value that the byte is a part of, if there is one.
  const Value* FindWhole(uint32_t offset) const;
  // The same, unless that value is unknown, as poison is.
  const Value* FindKnownWhole(uint32_t offset) const;
  void FollowWholes(Value& loaded, uint32_t offset) const;
  // The widest exact value around an exact byte: up to a word, or all of a 64-bit value that was stored there.
  Cell ExactAround(uint32_t offset) const;
  // What is known around a byte, if anything.
  std::optional<Cell> KnownAround(uint32_t offset) const;
  bool IsUseful(uint32_t offset) const;

  Bytes bytes_;
  // One for each byte, or none while untouched.
  std::vector<uint8_t> states_;
  std::unordered_map<uint32_t, Value> wholes_;
};

}  // namespace shrike::oracle

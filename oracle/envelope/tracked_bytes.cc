#include "oracle/envelope/tracked_bytes.h"

#include <algorithm>
#include <cstring>
#include <vector>

#include "oracle/value/detour.h"

namespace shrike::oracle {
namespace {

// A byte's state. The low bits hold the size of the whole value that it was stored as a part of, or 0. Whole values
// are aligned, so one is intact exactly if all its bytes still give its size.
constexpr uint8_t kWholeSize = 0x0f;
// In place of a size: a part of a 64-bit value whose bits say all.
constexpr uint8_t kPlainLong = 0x09;
constexpr uint8_t kInexact = 0x10;
constexpr uint8_t kUndefined = 0x20;
constexpr uint8_t kStored = 0x40;
constexpr uint8_t kArbitrary = 0x80;

constexpr uint64_t InEachByte(uint8_t state) { return state * uint64_t{0x0101010101010101}; }

// Constant sizes compile to single moves.
uint64_t Read(const uint8_t* bytes, uint32_t size) {
  uint64_t bits = 0;
  if (size == 4) {
    std::memcpy(&bits, bytes, 4);
  } else {
    std::memcpy(&bits, bytes, size);
  }
  return bits;
}

void Write(uint8_t* bytes, uint32_t size, uint64_t bits) {
  if (size == 4) {
    std::memcpy(bytes, &bits, 4);
  } else {
    std::memcpy(bytes, &bits, size);
  }
}

// A narrow channel of a texel is as good as it gets when it is one of two neighbouring codes.
bool IsUsefulValue(const Value& value) {
  const bool channel = value.width <= 16 && value.kind == Value::Kind::kIntegerRange;
  return value.UsefullyBounded() || (channel && value.range.high - value.range.low <= 1);
}

}  // namespace

void TrackedBytes::Touch() {
  if (states_.empty()) states_.resize(bytes_.size());
}

const Value* TrackedBytes::FindWhole(uint32_t offset) const {
  const uint8_t size = states_[offset] & kWholeSize;
  if (size == 0 || size == kPlainLong) return nullptr;
  const uint32_t start = offset - offset % size;
  const uint64_t sizes = Read(&states_[start], size) & InEachByte(kWholeSize);
  return sizes == (InEachByte(size) & WidthMask(8 * size)) ? &wholes_.at(start) : nullptr;
}

const Value* TrackedBytes::FindKnownWhole(uint32_t offset) const {
  const Value* whole = FindWhole(offset);
  return whole != nullptr && !whole->unknown() ? whole : nullptr;
}

// A load of another width than the stores' is a bitcast.
void TrackedBytes::FollowWholes(Value& loaded, uint32_t offset) const {
  std::vector<Value> parts;
  for (uint32_t byte = offset; byte < offset + loaded.width / 8; ++byte) {
    if (const Value* whole = FindWhole(byte)) parts.push_back(*whole);
  }
  FollowBits(loaded, parts);
}

bool TrackedBytes::stored(uint32_t offset) const { return !untouched() && (states_[offset] & kStored) != 0; }

Value TrackedBytes::Load(uint32_t offset, unsigned width) const {
  const uint32_t size = width / 8;
  const uint64_t bits = Read(&bytes_[offset], size);
  const uint64_t states = untouched() ? 0 : Read(&states_[offset], size);
  if ((states & kWholeSize) == size && offset % size == 0) {
    if (const Value* whole = FindWhole(offset)) return *whole;
  }
  if ((states & InEachByte(kInexact)) == 0) {
    Value value = Value::Exact(bits, width);
    if ((states & InEachByte(kWholeSize)) != 0 && (states & kWholeSize) != kPlainLong) FollowWholes(value, offset);
    return value;
  }
  if ((~states & InEachByte(kArbitrary) & WidthMask(width)) == 0) return Value::Arbitrary(bits, width);
  return (states & InEachByte(kUndefined)) != 0 ? Value::Undefined(bits, width) : Value::Unknown(bits, width);
}

void TrackedBytes::Store(uint32_t offset, const Value& value) {
  Touch();
  const uint32_t size = value.width / 8;
  uint8_t state = kStored | (value.exact() ? 0 : kInexact) | (value.undefined ? kUndefined : 0) |
                  (value.arbitrary ? kArbitrary : 0);
  if (!value.only_bits() && (!value.unknown() || value.poison) && offset % size == 0) {
    state |= size;
    wholes_.insert_or_assign(offset, value);
  } else if (size == 8 && value.exact()) {
    state |= kPlainLong;
  }
  Write(&bytes_[offset], size, value.bits);
  Write(&states_[offset], size, InEachByte(state));
}

void TrackedBytes::CopyFrom(const TrackedBytes& source, ByteRange from, uint32_t to) {
  Touch();
  for (uint32_t done = 0; done < from.size;) {
    const uint32_t offset = from.offset + done;
    const Value* whole = source.untouched() ? nullptr : source.FindWhole(offset);
    const uint32_t size = whole == nullptr ? 1 : whole->width / 8;
    if (whole != nullptr && offset % size == 0 && size <= from.size - done) {
      Store(to + done, Value(*whole));
      done += size;
    } else {
      bytes_[to + done] = source.bytes_[offset];
      states_[to + done] = source.untouched() ? 0 : source.states_[offset] & ~kWholeSize;
      ++done;
    }
  }
}

void TrackedBytes::Forget(ByteRange range) {
  Touch();
  for (uint8_t& state : std::span(states_).subspan(range.offset, range.size)) {
    state = (state & ~(kWholeSize | kArbitrary)) | kInexact;
  }
}

void TrackedBytes::Undefine(ByteRange range) {
  Touch();
  std::ranges::fill(std::span(states_).subspan(range.offset, range.size), kInexact | kUndefined | kArbitrary);
}

TrackedBytes::Cell TrackedBytes::ExactAround(uint32_t offset) const {
  const uint8_t stored_size = untouched() ? 0 : states_[offset] & kWholeSize;
  for (const uint32_t bytes : {8U, 4U, 2U}) {
    if (bytes == 8 && stored_size != 8 && stored_size != kPlainLong) continue;
    const uint32_t start = offset - offset % bytes;
    if (size() - start >= bytes && Load(start, 8 * bytes).exact()) return {start, Load(start, 8 * bytes)};
  }
  return {offset, Load(offset, 8)};
}

std::optional<TrackedBytes::Cell> TrackedBytes::KnownAround(uint32_t offset) const {
  if (untouched() || (states_[offset] & kInexact) == 0) return ExactAround(offset);
  const Value* whole = FindKnownWhole(offset);
  if (whole == nullptr) return std::nullopt;
  return Cell{offset - offset % (whole->width / 8), *whole};
}

std::optional<TrackedBytes::Cell> TrackedBytes::FindDeparture(ByteSpan later,
                                                              const std::function<bool(const Cell&)>& excused) const {
  if (std::ranges::equal(bytes_, later)) return std::nullopt;
  for (uint32_t offset = 0; offset < size(); ++offset) {
    if (bytes_[offset] == later[offset]) continue;
    const std::optional<Cell> cell = KnownAround(offset);
    if (!cell) continue;
    const uint32_t bytes = cell->value.width / 8;
    if (!cell->value.Admits(LoadBits(later, cell->offset, bytes)) && !(excused && excused(*cell))) return cell;
    offset = cell->offset + bytes - 1;
  }
  return std::nullopt;
}

std::optional<TrackedBytes::Cell> TrackedBytes::FindLoss(const TrackedBytes& later, bool certain) const {
  for (uint32_t offset = 0; offset < later.states_.size(); ++offset) {
    const uint8_t state = later.states_[offset];
    if ((state & (certain ? kArbitrary : kInexact)) == 0 || later.FindKnownWhole(offset) != nullptr) continue;
    // An output that only the later program declares, and that it never writes, is no result.
    if (!stored(offset) && (state & (kStored | kUndefined)) == kUndefined) continue;
    if (const std::optional<Cell> cell = KnownAround(offset)) return cell;
  }
  return std::nullopt;
}

bool TrackedBytes::IsUseful(uint32_t offset) const {
  if ((states_[offset] & kInexact) == 0) return true;
  const Value* whole = FindWhole(offset);
  return whole != nullptr && IsUsefulValue(*whole);
}

WordCounts TrackedBytes::Count() const {
  WordCounts counts;
  for (uint32_t word = 0; word < states_.size(); word += 4) {
    const uint32_t end = std::min(word + 4, size());
    const uint64_t states = Read(&states_[word], end - word);
    if ((states & InEachByte(kStored)) == 0) continue;
    const bool exact = (states & InEachByte(kInexact)) == 0;
    bool useful = true;
    for (uint32_t offset = word; offset < end && useful && !exact; ++offset) {
      useful = (states_[offset] & kStored) == 0 || IsUseful(offset);
    }
    ++(useful ? counts.compared : counts.unknown);
  }
  return counts;
}

}  // namespace shrike::oracle

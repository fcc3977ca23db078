#include "oracle/envelope/tracked_bytes.h"

#include <algorithm>
#include <cstring>

namespace shrike::oracle {
namespace {

// A byte's state. The low bits hold the size of the whole value that it was stored as a part of, or 0. Whole values
// are aligned, so one is intact exactly if all its bytes still give its size.
constexpr uint8_t kWholeSize = 0x0f;
constexpr uint8_t kInexact = 0x10;
constexpr uint8_t kUndefined = 0x20;
constexpr uint8_t kStored = 0x40;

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
  if (size == 0) return nullptr;
  const uint32_t start = offset - offset % size;
  const uint64_t sizes = Read(&states_[start], size) & InEachByte(kWholeSize);
  return sizes == (InEachByte(size) & WidthMask(8 * size)) ? &wholes_.at(start) : nullptr;
}

bool TrackedBytes::stored(uint32_t offset) const { return !untouched() && (states_[offset] & kStored) != 0; }

Value TrackedBytes::Load(uint32_t offset, unsigned width) const {
  const uint32_t size = width / 8;
  const uint64_t bits = Read(&bytes_[offset], size);
  const uint64_t states = untouched() ? 0 : Read(&states_[offset], size);
  if ((states & kWholeSize) == size && offset % size == 0) {
    if (const Value* whole = FindWhole(offset)) return *whole;
  }
  if ((states & InEachByte(kInexact)) == 0) return Value::Exact(bits, width);
  return (states & InEachByte(kUndefined)) != 0 ? Value::Undefined(bits, width) : Value::Unknown(bits, width);
}

void TrackedBytes::Store(uint32_t offset, const Value& value) {
  Touch();
  const uint32_t size = value.width / 8;
  uint8_t state = kStored | (value.exact() ? 0 : kInexact) | (value.undefined ? kUndefined : 0);
  if (!value.plain() && !value.unknown() && offset % size == 0) {
    state |= size;
    wholes_.insert_or_assign(offset, value);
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
  for (uint8_t& state : std::span(states_).subspan(range.offset, range.size)) state = (state & ~kWholeSize) | kInexact;
}

void TrackedBytes::Undefine(ByteRange range) {
  Touch();
  std::ranges::fill(std::span(states_).subspan(range.offset, range.size), kInexact | kUndefined);
}

TrackedBytes::Cell TrackedBytes::ExactAround(uint32_t offset) const {
  for (const uint32_t bytes : {4U, 2U}) {
    const uint32_t start = offset - offset % bytes;
    if (size() - start >= bytes && Load(start, 8 * bytes).exact()) return {start, Load(start, 8 * bytes)};
  }
  return {offset, Load(offset, 8)};
}

std::optional<TrackedBytes::Cell> TrackedBytes::FindDeparture(ByteSpan later) const {
  if (std::ranges::equal(bytes_, later)) return std::nullopt;
  for (uint32_t offset = 0; offset < size(); ++offset) {
    if (bytes_[offset] == later[offset]) continue;
    if (untouched() || (states_[offset] & kInexact) == 0) return ExactAround(offset);
    if (const Value* whole = FindWhole(offset)) {
      const uint32_t bytes = whole->width / 8;
      const uint32_t start = offset - offset % bytes;
      if (!whole->Admits(LoadBits(later, start, bytes))) return Cell{start, *whole};
      offset = start + bytes - 1;
    }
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

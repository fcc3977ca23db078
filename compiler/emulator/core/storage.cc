#include "compiler/emulator/core/storage.h"

#include <algorithm>

#include "compiler/emulator/core/trap.h"

namespace shrike::emulator {

void Storage::FillWithGarbage(size_t size, Random& random) {
  bytes.resize((size + 7) / 8 * 8);
  for (size_t offset = 0; offset < size; offset += 8) StoreBits(bytes, offset, 8, random.Next());
  bytes.resize(size);
  poison.clear();
}

bool Storage::IsPoisoned(size_t offset, size_t size) const {
  return !poison.empty() &&
         std::ranges::any_of(ByteSpan(poison).subspan(offset, size), [](uint8_t b) { return b != 0; });
}

void Storage::SetPoisoned(size_t offset, size_t size, bool poisoned) {
  if (poison.empty() && !poisoned) return;
  poison.resize(bytes.size());
  std::ranges::fill(std::span(poison).subspan(offset, size), poisoned ? 0xff : 0);
}

Value Place::Update(size_t size, const Semantics& atomic, Value data, Value comparand) const {
  if (offset % size != 0) Trap(kMisalignedAccess, "an atomic of {} bytes at offset {}", size, offset);
  const Value old = Load(size);
  const bool is_swap = atomic.spread.kind == Spread::Kind::kBitwise;
  const uint64_t whole = (old.poison | data.poison | comparand.poison) != 0 ? ~uint64_t{0} : 0;
  Store(size, {atomic.function(old.bits, data.bits, comparand.bits), is_swap ? data.poison : whole});
  return old;
}

}  // namespace shrike::emulator

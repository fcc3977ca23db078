// Bytes with their poison: a part of global memory, LDS or scratch.
#pragma once

#include <cstdint>

#include "compiler/emulator/core/lanes.h"
#include "compiler/emulator/core/semantics.h"
#include "runtime/base/bytes.h"
#include "runtime/base/random.h"

namespace shrike::emulator {

struct Storage {
  Bytes bytes;
  // Empty, or as long as `bytes`.
  Bytes poison;

  void FillWithGarbage(size_t size, Random& random);
  // The range has been checked.
  bool IsPoisoned(size_t offset, size_t size) const;
  void SetPoisoned(size_t offset, size_t size, bool poisoned);
};

// The start of a range that has been checked. `size` is at most 8.
struct Place {
  Storage* storage;
  size_t offset;

  Place operator+(size_t bytes) const { return {storage, offset + bytes}; }

  Value Load(size_t size) const {
    return {LoadBits(storage->bytes, offset, size),
            storage->poison.empty() ? 0 : LoadBits(storage->poison, offset, size)};
  }

  void Store(size_t size, Value value) const {
    StoreBits(storage->bytes, offset, size, value.bits);
    if (storage->poison.empty() && (value.poison & LowBits(8 * size)) == 0) return;
    storage->poison.resize(storage->bytes.size());
    StoreBits(storage->poison, offset, size, value.poison);
  }

  // Applies an atomic's function, and returns the old value.
  Value Update(size_t size, const Semantics& atomic, Value data, Value comparand) const;
};

}  // namespace shrike::emulator

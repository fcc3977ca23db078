// What the files of the memory instructions need from each other.
#pragma once

#include <cstdint>

#include "compiler/emulator/core/semantics.h"
#include "compiler/emulator/core/storage.h"

namespace shrike::emulator {

void ExecuteScalarLoad(const Step& step, Wave& wave);
// The buffer loads and stores that convert by a format.
void ExecuteFormattedAccess(const Step& step, Wave& wave);

// Updates `size` bytes, and returns their old value. A place that is out of range gives zero.
Value ApplyAtomic(const Semantics& atomic, Place place, uint32_t size, Value first, Value second,
                  bool address_is_poison);

// Fills the last register of a load with tfe. All memory is resident.
void ReportResident(const Step& step, Wave& wave);

// A register with one half replaced.
constexpr Value WithHalf(Value whole, Value half, bool high) {
  const uint32_t shift = high ? 16 : 0;
  const uint64_t field = uint64_t{0xffff} << shift;
  return {(whole.bits & ~field) | (half.bits << shift & field),
          (whole.poison & ~field) | (half.poison << shift & field)};
}

}  // namespace shrike::emulator

// A wrong result as pictures, where it lies in an image or in a fragment shader's colours.
#pragma once

#include <optional>

#include "runtime/device/case.h"
#include "validate/finding/finding.h"

namespace shrike::fuzz {

struct Pictures {
  // PNG files of one size. The last marks the pixels whose bits differ.
  Bytes expected;
  Bytes actual;
  Bytes difference;

  SHRIKE_FIELDS(expected, actual, difference)
};

// Of the layer, or the colour output, that holds the mismatch. Nothing for any other place, or past a million pixels.
std::optional<Pictures> DrawMismatch(const Case& launch, const validate::WrongMemory& memory);

}  // namespace shrike::fuzz

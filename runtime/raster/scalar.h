// Numbers of any kind and width, as they pass between buffers, stage records and attachments.
#pragma once

#include <cstdint>

#include "runtime/device/image_state.h"

namespace shrike::raster {

// Its values are passed as bits, zero-extended.
struct ScalarType {
  TexelKind kind = TexelKind::kFloat;
  uint32_t bytes = 4;

  bool operator==(const ScalarType&) const = default;

  // An integer's value in 64 bits. Bits above the type's are ignored.
  uint64_t Extend(uint64_t bits) const;
  double Decode(uint64_t bits) const;
  // For a float type. Rounds to nearest even.
  uint64_t Encode(double value) const;
  // The value at another width, in the low `new_bytes` bytes.
  uint64_t Resize(uint64_t bits, uint32_t new_bytes) const;
};

}  // namespace shrike::raster

// The compiler's conversions between host doubles and the bits of 16-, 32- and 64-bit floats.
#pragma once

#include <cstdint>

namespace shrike::ir {

enum class Rounding : uint8_t { kNearestEven, kTowardZero };

// Any NaN becomes the positive quiet NaN without payload.
uint64_t EncodeFloat(double value, uint32_t bits, Rounding rounding = Rounding::kNearestEven);
double DecodeFloat(uint64_t encoded, uint32_t bits);

// The bits of the significand, with the implicit one.
constexpr int FloatPrecision(uint32_t bits) { return bits == 16 ? 11 : bits == 32 ? 24 : 53; }

}  // namespace shrike::ir

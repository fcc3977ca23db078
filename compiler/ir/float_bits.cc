#include "compiler/ir/float_bits.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "compiler/ir/type.h"

namespace shrike::ir {
namespace {

struct Layout {
  explicit Layout(uint32_t bits)
      : fraction_bits(FloatPrecision(bits) - 1),
        min_exponent(2 - (1 << (bits - FloatPrecision(bits) - 1))),
        sign(uint64_t{1} << (bits - 1)),
        infinity((sign - 1) & ~BitMask(fraction_bits)) {}

  int fraction_bits;
  int min_exponent;
  uint64_t sign;
  uint64_t infinity;
};

}  // namespace

uint64_t EncodeFloat(double value, uint32_t bits, Rounding rounding) {
  const Layout layout(bits);
  if (std::isnan(value)) return layout.infinity | uint64_t{1} << (layout.fraction_bits - 1);
  if (bits == 64) return std::bit_cast<uint64_t>(value);
  const uint64_t sign = std::signbit(value) ? layout.sign : 0;
  if (std::isinf(value)) return sign | layout.infinity;
  if (value == 0) return sign;

  // Count in units of the last place. A carry out of the significand lands in the exponent, as it should.
  const bool truncate = rounding == Rounding::kTowardZero;
  const int exponent = std::max(std::ilogb(value), layout.min_exponent);
  const double units = std::ldexp(std::abs(value), layout.fraction_bits - exponent);
  const uint64_t magnitude = (static_cast<uint64_t>(exponent - layout.min_exponent) << layout.fraction_bits) +
                             static_cast<uint64_t>(truncate ? units : std::nearbyint(units));
  return sign | std::min(magnitude, truncate ? layout.infinity - 1 : layout.infinity);
}

double DecodeFloat(uint64_t encoded, uint32_t bits) {
  if (bits == 64) return std::bit_cast<double>(encoded);
  if (bits == 32) return std::bit_cast<float>(static_cast<uint32_t>(encoded));
  const Layout layout(bits);
  const uint64_t magnitude = encoded & (layout.sign - 1);
  if (magnitude > layout.infinity) return std::numeric_limits<double>::quiet_NaN();
  const int scale = std::max(static_cast<int>(magnitude >> layout.fraction_bits) - 1, 0);
  const uint64_t units = magnitude - (static_cast<uint64_t>(scale) << layout.fraction_bits);
  const double value = magnitude == layout.infinity
                           ? std::numeric_limits<double>::infinity()
                           : std::ldexp(static_cast<double>(units), scale + layout.min_exponent - layout.fraction_bits);
  return (encoded & layout.sign) != 0 ? -value : value;
}

}  // namespace shrike::ir

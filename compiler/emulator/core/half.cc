#include "compiler/emulator/core/half.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace shrike::emulator {
namespace {

constexpr uint16_t kSign = 0x8000;
constexpr uint16_t kInfinity = 0x7c00;
constexpr uint16_t kQuietNan = 0x7e00;
constexpr int kFractionBits = 10;
constexpr int kLeastExponent = -14;

// Counts the value in units of its last place. A count that rounds up to the next binade carries into the exponent.
uint16_t Narrow(double value, double (*to_integer)(double)) {
  if (std::isnan(value)) return kQuietNan;
  const uint16_t sign = std::signbit(value) ? kSign : 0;
  if (value == 0) return sign;
  if (std::isinf(value)) return sign | kInfinity;
  const int exponent = std::max(std::ilogb(value), kLeastExponent);
  const double units = std::abs(to_integer(std::ldexp(value, kFractionBits - exponent)));
  const int magnitude = ((exponent - kLeastExponent) << kFractionBits) + static_cast<int>(units);
  if (magnitude < kInfinity) return sign | magnitude;
  const bool rounds_outward = to_integer(std::copysign(0.75, value)) != 0;
  return sign | (rounds_outward ? kInfinity : kInfinity - 1);
}

}  // namespace

double HalfToDouble(uint16_t bits) {
  const int field = (bits & kInfinity) >> kFractionBits;
  const int fraction = bits & ((1 << kFractionBits) - 1);
  double magnitude = fraction == 0 ? std::numeric_limits<double>::infinity() : std::numeric_limits<double>::quiet_NaN();
  if ((bits & kInfinity) != kInfinity) {
    const int units = field == 0 ? fraction : fraction | 1 << kFractionBits;
    magnitude = units * 0x1p-24 * (1 << std::max(field - 1, 0));
  }
  return (bits & kSign) != 0 ? -magnitude : magnitude;
}

uint16_t DoubleToHalf(double value) {
  return Narrow(value, [](double x) { return std::nearbyint(x); });
}

uint16_t DoubleToHalfTowardZero(double value) {
  return Narrow(value, [](double x) { return std::trunc(x); });
}

}  // namespace shrike::emulator

// Correct rounding to any width and in any direction. Narrow results are computed in a double that is rounded to odd
// (Boldo and Melquiond, "When double rounding is odd"), so that rounding it again does no harm.
#include "oracle/value/bits.h"

#include <algorithm>
#include <bit>
#include <cfenv>
#include <cmath>
#include <limits>

namespace shrike::oracle {
namespace {

uint64_t InfinityBits(unsigned width) { return WidthMask(width - 1) & ~WidthMask(FormatOfWidth(width).precision - 1); }

// Whether a magnitude that lies `fraction` of the way from `kept` to the next one rounds to the next one.
bool RoundsAway(uint64_t kept, double fraction, bool negative, Rounding rounding) {
  if (rounding == Rounding::kNearestEven) return fraction > 0.5 || (fraction == 0.5 && (kept & 1) != 0);
  return fraction > 0 && rounding == (negative ? Rounding::kDown : Rounding::kUp);
}

uint64_t EncodeNarrow(double number, unsigned width, Rounding rounding) {
  const FloatFormat format = FormatOfWidth(width);
  const bool negative = std::signbit(number);
  const uint64_t sign = negative ? SignBit(width) : 0;
  const uint64_t infinity = InfinityBits(width);
  if (std::isinf(number)) return sign | infinity;
  const double magnitude = std::min(std::abs(number), 2 * format.max);
  const int exponent = std::max(static_cast<int>(std::bit_cast<uint64_t>(magnitude) >> 52) - 1023, format.min_exponent);
  const double scaled = magnitude * PowerOfTwo(format.precision - 1 - exponent);
  auto kept = static_cast<uint64_t>(scaled);
  if (RoundsAway(kept, scaled - static_cast<double>(kept), negative, rounding)) ++kept;
  const uint64_t bits = (static_cast<uint64_t>(exponent - format.min_exponent) << (format.precision - 1)) + kept;
  if (bits < infinity) return sign | bits;
  return sign | (RoundsAway(0, 0.75, negative, rounding) ? infinity : infinity - 1);
}

// Knuth's two-sum finds the error of the rounded sum, which tells on which side the true sum lies.
double SumRoundedToOdd(double a, double b) {
  const double sum = a + b;
  if (!std::isfinite(sum)) return sum;
  const double b_part = sum - a;
  const double error = (a - (sum - b_part)) + (b - b_part);
  const auto bits = std::bit_cast<uint64_t>(sum);
  if (error == 0 || (bits & 1) != 0) return sum;
  return std::bit_cast<double>((error > 0) == (sum > 0) ? bits + 1 : bits - 1);
}

double FuseDoubles(double a, double b, double c, Rounding rounding) {
#pragma STDC FENV_ACCESS ON
  if (rounding == Rounding::kNearestEven) return std::fma(a, b, c);
  std::fesetround(rounding == Rounding::kTowardZero ? FE_TOWARDZERO
                  : rounding == Rounding::kUp       ? FE_UPWARD
                                                    : FE_DOWNWARD);
  const double result = std::fma(a, b, c);
  std::fesetround(FE_TONEAREST);
  return result;
}

uint64_t Fuse(double a, double b, double c, unsigned width, Rounding rounding) {
  return EncodeFloat(width == 64 ? FuseDoubles(a, b, c, rounding) : SumRoundedToOdd(a * b, c), width, rounding);
}

}  // namespace

double DecodeFloat(uint64_t bits, unsigned width) {
  if (width == 32) return std::bit_cast<float>(static_cast<uint32_t>(bits));
  if (width == 64) return std::bit_cast<double>(bits);
  const int exponent = static_cast<int>(bits >> 10) & 31;
  const auto fraction = static_cast<double>(bits & 1023);
  double magnitude = exponent == 0 ? fraction * 0x1p-24 : (1024 + fraction) * PowerOfTwo(exponent - 25);
  if (exponent == 31) magnitude = fraction == 0 ? HUGE_VAL : std::numeric_limits<double>::quiet_NaN();
  return (bits & 0x8000) != 0 ? -magnitude : magnitude;
}

uint64_t EncodeFloat(double number, unsigned width, Rounding rounding) {
  if (std::isnan(number)) return InfinityBits(width) | SignBit(FormatOfWidth(width).precision - 1);
  if (width == 64) return std::bit_cast<uint64_t>(number);
  if (width == 32 && rounding == Rounding::kNearestEven) return std::bit_cast<uint32_t>(static_cast<float>(number));
  return EncodeNarrow(number, width, rounding);
}

uint64_t AddFloats(uint64_t a, uint64_t b, unsigned width, Rounding rounding) {
  return Fuse(DecodeFloat(a, width), 1, DecodeFloat(b, width), width, rounding);
}

uint64_t MultiplyFloats(uint64_t a, uint64_t b, unsigned width, Rounding rounding) {
  const double x = DecodeFloat(a, width);
  const double y = DecodeFloat(b, width);
  if (width < 64) return EncodeFloat(x * y, width, rounding);
  return Fuse(x, y, rounding == Rounding::kDown ? 0.0 : -0.0, width, rounding);
}

uint64_t FuseFloats(uint64_t a, uint64_t b, uint64_t c, unsigned width, Rounding rounding) {
  return Fuse(DecodeFloat(a, width), DecodeFloat(b, width), DecodeFloat(c, width), width, rounding);
}

uint64_t IntegerToFloat(uint64_t magnitude, bool negative, unsigned width, Rounding rounding) {
  const int shift = std::max(0, static_cast<int>(std::bit_width(magnitude)) - FormatOfWidth(width).precision);
  uint64_t kept = magnitude >> shift;
  const double fraction = static_cast<double>(magnitude & WidthMask(shift)) * PowerOfTwo(-shift);
  if (RoundsAway(kept, fraction, negative, rounding)) ++kept;
  const double rounded = static_cast<double>(kept) * PowerOfTwo(shift);
  return EncodeFloat(negative ? -rounded : rounded, width, rounding);
}

uint64_t FlushDenormal(uint64_t bits, unsigned width) {
  return (bits & InfinityBits(width)) == 0 ? bits & SignBit(width) : bits;
}

}  // namespace shrike::oracle

// Concrete numbers of 1 to 64 bits, held zero-extended in a uint64_t.
#pragma once

#include <bit>
#include <cstdint>

namespace shrike::oracle {

constexpr uint64_t WidthMask(unsigned width) { return width >= 64 ? ~uint64_t{0} : (uint64_t{1} << width) - 1; }
constexpr uint64_t SignBit(unsigned width) { return uint64_t{1} << (width - 1); }
constexpr int64_t SignExtend(uint64_t bits, unsigned width) {
  return static_cast<int64_t>(bits << (64 - width)) >> (64 - width);
}

// For an exponent from -1022 to 1023.
constexpr double PowerOfTwo(int exponent) {
  return std::bit_cast<double>(static_cast<uint64_t>(exponent + 1023) << 52);
}

enum class Rounding : uint8_t { kNearestEven, kTowardZero, kUp, kDown };

// The limits of IEEE 754's binary16, binary32 or binary64.
struct FloatFormat {
  int precision;     // Significant bits, the hidden one included.
  int min_exponent;  // Of a normal number.
  double min_normal;
  double min_denormal;
  double max;
};

constexpr FloatFormat FormatOfWidth(unsigned width) {
  if (width == 16) return {11, -14, 0x1p-14, 0x1p-24, 65504};
  if (width == 32) return {24, -126, 0x1p-126, 0x1p-149, 0x1.fffffep127};
  return {53, -1022, 0x1p-1022, 0x1p-1074, 0x1.fffffffffffffp1023};
}

double DecodeFloat(uint64_t bits, unsigned width);
// Every NaN becomes the positive quiet NaN with an empty payload.
uint64_t EncodeFloat(double number, unsigned width, Rounding rounding = Rounding::kNearestEven);
// The float of that width which `number` rounds to.
inline double RoundTo(double number, unsigned width, Rounding rounding = Rounding::kNearestEven) {
  return DecodeFloat(EncodeFloat(number, width, rounding), width);
}

// Correctly rounded operations on the bits of floats.
uint64_t AddFloats(uint64_t a, uint64_t b, unsigned width, Rounding rounding);
uint64_t MultiplyFloats(uint64_t a, uint64_t b, unsigned width, Rounding rounding);
uint64_t FuseFloats(uint64_t a, uint64_t b, uint64_t c, unsigned width, Rounding rounding);
uint64_t IntegerToFloat(uint64_t magnitude, bool negative, unsigned width, Rounding rounding);

// A denormal becomes the zero of its sign.
uint64_t FlushDenormal(uint64_t bits, unsigned width);

}  // namespace shrike::oracle

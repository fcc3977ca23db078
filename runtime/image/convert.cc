// It follows Vulkan's rules for fixed-point, floating-point and shared-exponent data.
#include "runtime/image/convert.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace shrike::image {
namespace {

using enum Numeric;

// The 10-, 11- and 16-bit floats and the shared exponent all have this exponent field.
constexpr int kExponentBits = 5;
constexpr int kExponentBias = 15;
constexpr uint64_t kSpecialExponent = 31;

constexpr int kSharedMantissaBits = 9;
constexpr Channel kSharedExponent = {.offset = 27, .bits = kExponentBits};

uint64_t Mask(uint32_t bits) { return bits >= 64 ? ~uint64_t{0} : (uint64_t{1} << bits) - 1; }
int64_t SignExtend(uint64_t value, uint32_t bits) { return static_cast<int64_t>(value << (64 - bits)) >> (64 - bits); }

double DecodeSmallFloat(uint64_t bits, int mantissa_bits) {
  const uint64_t exponent = bits >> mantissa_bits & kSpecialExponent;
  const uint64_t mantissa = bits & Mask(mantissa_bits);
  double magnitude = mantissa == 0 ? std::numeric_limits<double>::infinity() : std::numeric_limits<double>::quiet_NaN();
  if (exponent != kSpecialExponent) {
    const uint64_t significand = exponent == 0 ? mantissa : mantissa | uint64_t{1} << mantissa_bits;
    const int scale = std::max(static_cast<int>(exponent), 1) - kExponentBias - mantissa_bits;
    magnitude = std::ldexp(static_cast<double>(significand), scale);
  }
  return bits >> (mantissa_bits + kExponentBits) != 0 ? -magnitude : magnitude;
}

// A finite magnitude that is too large becomes the largest finite one if `saturate`, else infinity.
uint64_t EncodeSmallMagnitude(double magnitude, int mantissa_bits, bool saturate) {
  const uint64_t infinity = kSpecialExponent << mantissa_bits;
  if (std::isnan(magnitude)) return infinity | uint64_t{1} << (mantissa_bits - 1);
  if (std::isinf(magnitude)) return infinity;
  if (magnitude <= 0) return 0;
  const int exponent = std::max(std::ilogb(magnitude), 1 - kExponentBias);
  const auto significand = static_cast<uint64_t>(std::nearbyint(std::ldexp(magnitude, mantissa_bits - exponent)));
  // The significand's leading bit, and any carry, add to the exponent field.
  const uint64_t bits = (static_cast<uint64_t>(exponent + kExponentBias - 1) << mantissa_bits) + significand;
  return std::min(bits, saturate ? infinity - 1 : infinity);
}

double DecodeFloat(uint64_t bits, uint32_t width) {
  if (width == 64) return std::bit_cast<double>(bits);
  if (width == 32) return std::bit_cast<float>(static_cast<uint32_t>(bits));
  return DecodeSmallFloat(bits, 10);
}

uint64_t EncodeFloat(double value, uint32_t width) {
  if (width == 64) return std::bit_cast<uint64_t>(value);
  if (width == 32) return std::bit_cast<uint32_t>(static_cast<float>(value));
  return (std::signbit(value) ? 0x8000 : 0) | EncodeSmallMagnitude(std::abs(value), 10, false);
}

double SrgbToLinear(double value) { return value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4); }
double LinearToSrgb(double value) {
  return value <= 0.0031308 ? value * 12.92 : 1.055 * std::pow(value, 1 / 2.4) - 0.055;
}

uint64_t RoundUnsigned(double value, uint32_t bits) {
  if (!(value > 0)) return 0;
  if (value >= static_cast<double>(Mask(bits))) return Mask(bits);
  return static_cast<uint64_t>(std::nearbyint(value));
}

uint64_t RoundSigned(double value, uint32_t bits) {
  if (!(value < 0)) return RoundUnsigned(value, bits - 1);
  return -std::min(RoundUnsigned(-value, bits), uint64_t{1} << (bits - 1)) & Mask(bits);
}

double SharedScale(uint64_t exponent) {
  return std::ldexp(1.0, static_cast<int>(exponent) - kExponentBias - kSharedMantissaBits);
}

void EncodeSharedExponent(const FormatInfo& format, const Texel& texel, std::span<uint8_t> bytes) {
  const double limit = static_cast<double>(Mask(kSharedMantissaBits)) * SharedScale(kSpecialExponent);
  std::array<double, 3> color = {};
  for (size_t i = 0; i < color.size(); ++i) {
    const double value = TexelNumber(format, texel[i]);
    color[i] = value > 0 ? std::min(value, limit) : 0;
  }
  uint64_t exponent = 0;
  const auto mantissa = [&](double value) { return static_cast<uint64_t>(std::round(value / SharedScale(exponent))); };
  while (mantissa(std::ranges::max(color)) > Mask(kSharedMantissaBits)) ++exponent;
  for (size_t i = 0; i < color.size(); ++i) StoreChannel(format.channels[i], bytes, mantissa(color[i]));
  StoreChannel(kSharedExponent, bytes, exponent);
}

// Integers and full-size floats do not pass through a double, which would lose low bits or a NaN's payload.
uint64_t ChannelToValue(const FormatInfo& format, const Channel& channel, uint64_t bits) {
  if (channel.numeric == kSint) return static_cast<uint64_t>(SignExtend(bits, channel.bits)) & Mask(format.value_bits);
  if (channel.numeric == kUint || channel.bits == format.value_bits) return bits;
  return FloatTexelValue(format, DecodeChannel(channel, bits));
}

uint64_t ValueToChannel(const FormatInfo& format, const Channel& channel, uint64_t value) {
  return channel.bits == format.value_bits ? value : EncodeChannel(channel, TexelNumber(format, value));
}

size_t BytesTouched(const Channel& channel) { return (channel.offset % 8 + channel.bits + 7) / 8; }

}  // namespace

double TexelNumber(const FormatInfo& format, uint64_t value) {
  if (format.kind == TexelKind::kFloat) return DecodeFloat(value, format.value_bits);
  if (format.kind == TexelKind::kInt) return static_cast<double>(SignExtend(value, format.value_bits));
  return static_cast<double>(value & Mask(format.value_bits));
}

uint64_t FloatTexelValue(const FormatInfo& format, double number) { return EncodeFloat(number, format.value_bits); }

double DecodeChannel(const Channel& channel, uint64_t bits) {
  if (channel.bits == 0) return 0;
  bits &= Mask(channel.bits);
  const auto as_unsigned = static_cast<double>(bits);
  const auto as_signed = static_cast<double>(SignExtend(bits, channel.bits));
  switch (channel.numeric) {
    case kUnorm:
      return as_unsigned / static_cast<double>(Mask(channel.bits));
    case kSrgb:
      return SrgbToLinear(as_unsigned / static_cast<double>(Mask(channel.bits)));
    case kSnorm:
      return std::max(as_signed / static_cast<double>(Mask(channel.bits - 1)), -1.0);
    case kUscaled:
    case kUint:
      return as_unsigned;
    case kSscaled:
    case kSint:
      return as_signed;
    case kUfloat:
      return DecodeSmallFloat(bits, channel.bits - kExponentBits);
    case kSfloat:
      break;
  }
  return DecodeFloat(bits, channel.bits);
}

uint64_t EncodeChannel(const Channel& channel, double value) {
  if (channel.bits == 0) return 0;
  switch (channel.numeric) {
    case kUnorm:
      return RoundUnsigned(value * static_cast<double>(Mask(channel.bits)), channel.bits);
    case kSrgb:
      return RoundUnsigned(LinearToSrgb(value) * static_cast<double>(Mask(channel.bits)), channel.bits);
    case kSnorm:
      return RoundSigned((value < -1 ? -1 : value) * static_cast<double>(Mask(channel.bits - 1)), channel.bits);
    case kUscaled:
    case kUint:
      return RoundUnsigned(value, channel.bits);
    case kSscaled:
    case kSint:
      return RoundSigned(value, channel.bits);
    case kUfloat:
      return EncodeSmallMagnitude(value < 0 ? 0 : value, channel.bits - kExponentBits, true);
    case kSfloat:
      break;
  }
  return EncodeFloat(value, channel.bits);
}

uint64_t LoadChannel(const Channel& channel, ByteSpan texel) {
  return LoadBits(texel, channel.offset / 8, BytesTouched(channel)) >> channel.offset % 8 & Mask(channel.bits);
}

void StoreChannel(const Channel& channel, std::span<uint8_t> texel, uint64_t bits) {
  const uint32_t shift = channel.offset % 8;
  const uint64_t mask = Mask(channel.bits) << shift;
  const uint64_t others = LoadBits(texel, channel.offset / 8, BytesTouched(channel)) & ~mask;
  StoreBits(texel, channel.offset / 8, BytesTouched(channel), others | (bits << shift & mask));
}

Texel DecodeTexel(const FormatInfo& format, ByteSpan bytes) {
  Texel texel = {0, 0, 0, format.kind == TexelKind::kFloat ? FloatTexelValue(format, 1) : 1};
  for (uint32_t i = 0; i < format.channel_count; ++i) {
    const uint64_t bits = LoadChannel(format.channels[i], bytes);
    texel[i] =
        format.shared_exponent
            ? FloatTexelValue(format, static_cast<double>(bits) * SharedScale(LoadChannel(kSharedExponent, bytes)))
            : ChannelToValue(format, format.channels[i], bits);
  }
  return texel;
}

void EncodeTexel(const FormatInfo& format, const Texel& texel, std::span<uint8_t> bytes) {
  if (format.shared_exponent) return EncodeSharedExponent(format, texel, bytes);
  for (uint32_t i = 0; i < format.channel_count; ++i) {
    StoreChannel(format.channels[i], bytes, ValueToChannel(format, format.channels[i], texel[i]));
  }
}

}  // namespace shrike::image

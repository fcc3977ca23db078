// Conversion between a texel's bytes and what a shader sees.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "runtime/base/bytes.h"
#include "runtime/image/format.h"

namespace shrike::image {

// Red, green, blue and alpha: the bits of floats or integers of the format's `value_bits`, zero-extended.
using Texel = std::array<uint64_t, 4>;

// `bytes` starts with the texel. Absent channels read as (0, 0, 0, 1).
Texel DecodeTexel(const FormatInfo& format, ByteSpan bytes);
// Rounds to nearest even. Fixed-point and integer channels saturate, and take a NaN as zero.
void EncodeTexel(const FormatInfo& format, const Texel& texel, std::span<uint8_t> bytes);

// One channel, for formats without a shared exponent. Channels of 64-bit integers lose precision.
double DecodeChannel(const Channel& channel, uint64_t bits);
uint64_t EncodeChannel(const Channel& channel, double value);

// A channel's bits within the bytes of a texel.
uint64_t LoadChannel(const Channel& channel, ByteSpan texel);
void StoreChannel(const Channel& channel, std::span<uint8_t> texel, uint64_t bits);

// The number that an element of a Texel stands for, and the element nearest to a number in a float format.
double TexelNumber(const FormatInfo& format, uint64_t value);
uint64_t FloatTexelValue(const FormatInfo& format, double number);

}  // namespace shrike::image

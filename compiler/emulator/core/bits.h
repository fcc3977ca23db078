// Bit arithmetic that the scalar and vector units have in common.
#pragma once

#include <bit>
#include <cstdint>

#include "compiler/emulator/core/lanes.h"

namespace shrike::emulator {

// `width` is from 1 to 64.
constexpr int64_t SignExtend(uint64_t bits, uint32_t width) {
  return static_cast<int64_t>(bits << (64 - width)) >> (64 - width);
}

constexpr uint32_t ReverseBits(uint32_t bits) { return __builtin_bitreverse32(bits); }

// These three give -1 if there is no such bit.
template <typename Word>
constexpr uint32_t FirstOneFromBottom(Word bits) {
  return bits == 0 ? ~0U : std::countr_zero(bits);
}
template <typename Word>
constexpr uint32_t FirstOneFromTop(Word bits) {
  return bits == 0 ? ~0U : std::countl_zero(bits);
}
constexpr uint32_t FirstUnlikeSign(int32_t bits) { return FirstOneFromTop<uint32_t>(bits < 0 ? ~bits : bits); }

constexpr uint32_t FieldMask(uint32_t width, uint32_t offset) { return ((1U << (width & 31)) - 1) << (offset & 31); }

// Past the top of the word, a field goes on with zeros or with copies of the sign.
constexpr uint32_t UnsignedField(uint32_t bits, uint32_t offset, uint32_t width) {
  return bits >> (offset & 31) & LowBits(width);
}
constexpr uint32_t SignedField(int32_t bits, uint32_t offset, uint32_t width) {
  return width == 0 ? 0 : SignExtend(bits >> (offset & 31), width < 32 ? width : 32);
}

}  // namespace shrike::emulator

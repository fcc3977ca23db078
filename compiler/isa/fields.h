// The bit layout of each encoding and the codes of operands, shared by the encoder, decoder and disassembler.
// From the chapter "Microcode Formats" of AMD's RDNA2 instruction set reference.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "compiler/isa/instruction.h"

namespace shrike::isa::fields {

// Some bits of an instruction's first two words, read as one number.
struct Field {
  uint32_t first;
  uint32_t width;

  constexpr uint64_t mask() const { return (uint64_t{1} << width) - 1; }
  constexpr uint64_t Put(uint64_t value) const { return (value & mask()) << first; }
  constexpr uint32_t Get(uint64_t bits) const { return bits >> first & mask(); }
  constexpr int32_t GetSigned(uint64_t bits) const {
    return static_cast<int32_t>(Get(bits) << (32 - width)) >> (32 - width);
  }
};

// An instruction has this encoding if its first word, under `mask`, is `prefix`.
struct Format {
  Encoding encoding;
  uint32_t prefix;
  uint32_t mask;
  Field number;
  uint32_t words;
};

// In the order of Encoding. Where two prefixes match, the longer one holds.
inline constexpr std::array<Format, 15> kFormats = {{
    {Encoding::kSop1, 0xbe800000, 0xff800000, {8, 8}, 1},
    {Encoding::kSop2, 0x80000000, 0xc0000000, {23, 7}, 1},
    {Encoding::kSopc, 0xbf000000, 0xff800000, {16, 7}, 1},
    {Encoding::kSopk, 0xb0000000, 0xf0000000, {23, 5}, 1},
    {Encoding::kSopp, 0xbf800000, 0xff800000, {16, 7}, 1},
    {Encoding::kSmem, 0xf4000000, 0xfc000000, {18, 8}, 2},
    {Encoding::kVop1, 0x7e000000, 0xfe000000, {9, 8}, 1},
    {Encoding::kVop2, 0x00000000, 0x80000000, {25, 6}, 1},
    {Encoding::kVopc, 0x7c000000, 0xfe000000, {17, 8}, 1},
    {Encoding::kVop3, 0xd4000000, 0xfc000000, {16, 10}, 2},
    {Encoding::kDs, 0xd8000000, 0xfc000000, {18, 8}, 2},
    {Encoding::kGlobal, 0xdc008000, 0xfc00c000, {18, 7}, 2},
    {Encoding::kScratch, 0xdc004000, 0xfc00c000, {18, 7}, 2},
    {Encoding::kMubuf, 0xe0000000, 0xfc000000, {18, 7}, 2},
    {Encoding::kMimg, 0xf0000000, 0xfc000000, {18, 7}, 2},
}};

// What VOP3 adds to the number of a VOP2 or VOP1 opcode. It keeps that of a VOPC one.
inline constexpr uint32_t kVop2InVop3 = 0x100;
inline constexpr uint32_t kVop1InVop3 = 0x180;

namespace sop {
inline constexpr Field kSrc0{0, 8}, kSrc1{8, 8}, kDst{16, 7}, kImmediate{0, 16};
}
namespace smem {
inline constexpr Field kBasePair{0, 6}, kDst{6, 7}, kDlc{14, 1}, kGlc{16, 1}, kOffset{32, 21}, kOffsetRegister{57, 7};
}
namespace vop {
inline constexpr Field kSrc0{0, 9}, kSrc1{9, 8}, kDst{17, 8};
}
namespace dpp {
inline constexpr Field kSrc0{32, 8}, kControl{40, 9}, kFetchInactive{50, 1}, kBoundControl{51, 1}, kBankMask{56, 4},
    kRowMask{60, 4};
}
namespace vop3 {
inline constexpr Field kDst{0, 8}, kCarry{8, 7}, kFetchInactive{11, 1}, kBoundControl{12, 1}, kClamp{15, 1};
constexpr Field Abs(uint32_t source) { return {8 + source, 1}; }
constexpr Field Source(uint32_t source) { return {32 + 9 * source, 9}; }
constexpr Field Neg(uint32_t source) { return {61 + source, 1}; }
}  // namespace vop3
namespace ds {
inline constexpr Field kOffset{0, 16}, kDst{56, 8};
constexpr Field Source(uint32_t source) { return {32 + 8 * source, 8}; }
}  // namespace ds
namespace flat {
inline constexpr Field kOffset{0, 12}, kDlc{12, 1}, kGlc{16, 1}, kSlc{17, 1}, kAddress{32, 8}, kData{40, 8},
    kBase{48, 7}, kDst{56, 8};
// In kBase: a scratch access with neither address register.
inline constexpr uint32_t kNoAddress = 127;
}  // namespace flat
namespace mimg {
inline constexpr Field kAddressWords{1, 2}, kDim{3, 3}, kDlc{7, 1}, kDmask{8, 4}, kUnorm{12, 1}, kGlc{13, 1},
    kSlc{25, 1}, kAddress{32, 8}, kData{40, 8}, kImageQuad{48, 5}, kSamplerQuad{53, 5};
}

// Codes in a source field. Scalar registers come first, under their own numbers.
inline constexpr uint32_t kFirstConstantCode = 128;
inline constexpr uint32_t kDppCode = 250;
inline constexpr uint32_t kLiteralCode = 255;
inline constexpr uint32_t kFirstVgprCode = 256;

std::optional<uint32_t> InlineCode(uint64_t bits, Type type);
std::optional<uint64_t> InlineValue(uint32_t code, Type type);
// The assembler's spelling of a code that stands for a float. Empty for other codes.
std::string_view InlineFloatText(uint32_t code);

uint32_t ToLiteral(uint64_t bits, Type type);
uint64_t FromLiteral(uint32_t literal, Type type);

// The literal that the source needs, if it needs one.
std::optional<uint32_t> ConstantLiteral(const Instruction& instruction, uint32_t index);
inline std::optional<uint32_t> SourceLiteral(const Instruction& instruction, uint32_t index) {
  return instruction.src[index].is_constant() ? ConstantLiteral(instruction, index) : std::nullopt;
}

bool HasConsecutiveAddress(const Instruction& instruction);

// The encoding of an instruction that has no violation.
struct Packed {
  std::array<uint8_t, 8 + kMaxImageAddress - 1> bytes = {};
  uint32_t size = 0;

  std::span<const uint8_t> span() const { return {bytes.data(), size}; }
};
Packed Pack(const Instruction& instruction);

}  // namespace shrike::isa::fields

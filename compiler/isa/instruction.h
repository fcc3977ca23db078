// One machine instruction with its registers assigned: what the encoder takes and the decoder gives.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "compiler/isa/opcode.h"

namespace shrike::isa {

// Scalar registers are s0 to s105, and these.
inline constexpr uint32_t kSgprCount = 106;
inline constexpr uint32_t kVcc = 106;  // vcc_lo, which is all of vcc in wave32.
inline constexpr uint32_t kVccHi = 107;
inline constexpr uint32_t kM0 = 124;
inline constexpr uint32_t kNull = 125;  // Reads as zero, and ignores writes.
inline constexpr uint32_t kExec = 126;  // exec_lo.
inline constexpr uint32_t kVgprCount = 256;

// A wide operand is named by its first register. Scalar pairs start at an even register, and wider scalar operands at
// a multiple of four. Vector operands start anywhere.
struct Operand {
  enum class Kind : uint8_t { kNone, kSgpr, kVgpr, kConstant };

  Kind kind = Kind::kNone;
  // For float sources of the vector ALU, and src0 and src1 of v_cndmask_b32. abs applies first.
  bool neg = false;
  bool abs = false;
  uint32_t reg = 0;
  // A constant, in the width of the operand's Type. Higher bits are ignored.
  uint64_t bits = 0;

  bool operator==(const Operand&) const = default;

  constexpr bool present() const { return kind != Kind::kNone; }
  constexpr bool is_sgpr() const { return kind == Kind::kSgpr; }
  constexpr bool is_vgpr() const { return kind == Kind::kVgpr; }
  constexpr bool is_constant() const { return kind == Kind::kConstant; }
};

constexpr Operand Sgpr(uint32_t reg) { return {.kind = Operand::Kind::kSgpr, .reg = reg}; }
constexpr Operand Vgpr(uint32_t reg) { return {.kind = Operand::Kind::kVgpr, .reg = reg}; }
constexpr Operand Constant(uint64_t bits) { return {.kind = Operand::Kind::kConstant, .bits = bits}; }

// A free constant: an integer from -16 to 64, or 0.5, 1, 2, 4, their negations or 1 / (2 pi) in the type's width.
bool IsInlineConstant(uint64_t bits, Type type);
// Whether the instruction's one 32-bit literal can stand for it. A literal is the high half of a kF64, and is
// sign-extended to a kI64 and zero-extended to a kB64.
bool FitsLiteral(uint64_t bits, Type type);

// Lane controls of v_mov_b32. A row is 16 lanes, and a bank 4 lanes of a row.
struct Dpp {
  // Lane I of each quad reads the lane that argument I names.
  static constexpr uint16_t QuadPermute(uint32_t a, uint32_t b, uint32_t c, uint32_t d) {
    return a | b << 2 | c << 4 | d << 6;
  }
  // Add N to these. Lane I of a row reads lane:
  static constexpr uint16_t kRowShiftLeft = 0x100;    // I + N, for N from 1 to 15
  static constexpr uint16_t kRowShiftRight = 0x110;   // I - N, for N from 1 to 15
  static constexpr uint16_t kRowRotateRight = 0x120;  // (I - N) % 16, for N from 1 to 15
  static constexpr uint16_t kRowShare = 0x150;        // N
  static constexpr uint16_t kRowXor = 0x160;          // I ^ N
  // These stand alone.
  static constexpr uint16_t kRowMirror = 0x140;      // 15 - I
  static constexpr uint16_t kRowHalfMirror = 0x141;  // I ^ 7

  bool enabled = false;
  uint16_t control = 0;
  // The rows and banks that are written.
  uint8_t row_mask = 0xf;
  uint8_t bank_mask = 0xf;

  bool operator==(const Dpp&) const = default;
};

enum class Dim : uint8_t { k1D, k2D, k3D, kCube, k1DArray, k2DArray, k2DMsaa, k2DMsaaArray };

inline constexpr uint32_t kMaxImageAddress = 13;

struct ImageFields {
  Dim dim = Dim::k1D;
  // The channels to move, packed into consecutive registers. A gather names one channel and gets four registers.
  // An atomic has 1, or 3 for cmpswap.
  uint8_t dmask = 1;
  // The VGPR of each word of the ImageAddressLayout. They need not be consecutive, but encode shorter if they are.
  std::array<uint8_t, kMaxImageAddress> address = {};

  bool operator==(const ImageFields&) const = default;
};

// Operands by encoding. Those in brackets may be absent.
//
//            dst        src0              src1             src2               immediate
//   ALU      as the table says, in the assembler's order                      SOPK and SOPP: 16 bits
//   SMEM     SGPRs      base pair         [offset SGPR]                       offset, 21 bits, signed
//   DS       VGPRs      address           data             second data        offset, 16 bits
//   GLOBAL   VGPRs      address pair      data             absent             offset, 12 bits, signed
//            VGPRs      unsigned offset   data             base SGPR pair     the same
//   SCRATCH  VGPRs      [address VGPR]    data             [address SGPR]     the same; at most one address
//   MIMG     VGPRs      image, 8 SGPRs    data             sampler, 4 SGPRs
//
// A global or image atomic returns the old value if it has a dst, which for an image must be its data register.
struct Instruction {
  Opcode opcode = Opcode::kSNop;
  Operand dst = {};
  std::array<Operand, 3> src = {};
  // For kCarryOut. Sgpr(kNull) drops it.
  Operand carry = {};
  int32_t immediate = 0;

  bool clamp = false;
  // Use the VOP3 encoding even if the compact one would do.
  bool force_vop3 = false;
  // Cache policy of loads and stores.
  bool glc = false;
  bool slc = false;
  bool dlc = false;
  // DPP and v_permlane(x)16_b32. A source lane is invalid if it is out of range, or inactive without fetch_inactive.
  // Its reader then gets zero with bound_control, and keeps its dst without.
  bool fetch_inactive = false;
  bool bound_control = false;
  Dpp dpp = {};
  ImageFields image = {};

  bool operator==(const Instruction&) const = default;
};

// How many registers an operand covers: 0 if it is absent or a constant.
uint32_t DstRegisters(const Instruction& instruction);
uint32_t SourceRegisters(const Instruction& instruction, uint32_t index);

// Where each part of an image address starts, in words. A part that the opcode lacks takes no room.
struct ImageAddressLayout {
  uint32_t offset = 0;
  uint32_t bias = 0;
  uint32_t compare = 0;
  uint32_t gradients = 0;    // `axes` words along x, then as many along y.
  uint32_t coordinates = 0;  // `axes` words, then the layer and the sample if the Dim has them.
  uint32_t lod = 0;          // The level, LOD or least LOD.
  uint32_t size = 0;
  uint32_t axes = 0;
};
ImageAddressLayout AddressLayout(Opcode opcode, Dim dim);

// The immediate of s_waitcnt: wait until at most so many operations are outstanding.
struct WaitCounts {
  static constexpr uint32_t kMax = 63;

  uint32_t vm = kMax;
  uint32_t lgkm = kMax;

  constexpr int32_t Pack() const { return static_cast<int32_t>((vm & 15) | 0x70 | lgkm << 8 | (vm >> 4) << 14); }
  static constexpr WaitCounts Unpack(uint32_t bits) { return {(bits & 15) | (bits >> 14 & 3) << 4, bits >> 8 & 63}; }
};

// Immediates of s_sendmsg.
constexpr int32_t EmitMessage(int32_t stream) { return 0x22 | stream << 8; }
constexpr int32_t CutMessage(int32_t stream) { return 0x12 | stream << 8; }

// Why the hardware could not take the instruction, or nothing if it could.
std::string_view FindViolation(const Instruction& instruction);

}  // namespace shrike::isa

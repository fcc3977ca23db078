// The rules that an instruction must keep to be encoded.
#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "compiler/isa/fields.h"
#include "compiler/isa/instruction.h"
#include "compiler/isa/table.h"

namespace shrike::isa {
namespace {

using Violation = std::string_view;

// A set of the things that may stand in an operand's place.
enum Allowed : uint32_t {
  kAbsent = 1,
  kGeneral = 2,  // A numbered scalar register, or vcc.
  kSpecial = 4,  // m0, null or exec.
  kVector = 8,
  kInline = 16,
  kLiteral = 32,
  kScalar = kGeneral | kSpecial,
  kUniform = kScalar | kInline | kLiteral,
};

constexpr bool IsPermlane(Opcode opcode) {
  return opcode == Opcode::kVPermlane16B32 || opcode == Opcode::kVPermlanex16B32;
}

constexpr uint32_t AllowedDst(const OpcodeInfo& info) {
  if (info.dst == Type::kNone) return kAbsent;
  if (info.encoding == Encoding::kSmem) return kGeneral;
  if (IsScalarAlu(info.encoding) || info.dst == Type::kMask || info.Has(kScalarDst)) return kScalar;
  return info.Has(kAtomic) && info.encoding != Encoding::kDs ? kVector | kAbsent : kVector;
}

constexpr uint32_t AllowedVectorAluSource(const OpcodeInfo& info, uint32_t index) {
  if (info.src[index] == Type::kMask) return kScalar;
  if (info.Has(kScalarDst)) return index == 0 ? kVector : kScalar | kInline;
  if (info.opcode == Opcode::kVWritelaneB32) return index == 0 ? kUniform : kScalar | kInline;
  if (info.opcode == Opcode::kVSwapB32) return kVector;
  if (IsPermlane(info.opcode)) return index == 0 ? kVector : kUniform;
  if (index == 0 || !info.Has(kCompactOnly)) return kVector | kUniform;
  return info.Has(index == 1 ? kLiteral1 : kLiteral2) ? kInline | kLiteral : kVector;
}

constexpr uint32_t AllowedSource(const OpcodeInfo& info, uint32_t index) {
  if (info.src[index] == Type::kNone) return kAbsent;
  if (IsVectorAlu(info.encoding)) return AllowedVectorAluSource(info, index);
  switch (info.encoding) {
    case Encoding::kSmem:
      return index == 0 ? kGeneral : kGeneral | kAbsent;
    case Encoding::kDs:
      return kVector;
    case Encoding::kGlobal:
      return index == 2 ? kGeneral | kAbsent : kVector;
    case Encoding::kScratch:
      return index == 1 ? kVector : (index == 0 ? kVector : kGeneral) | kAbsent;
    case Encoding::kMimg:
      return index == 1 ? kVector : kGeneral;
    default:
      return info.encoding == Encoding::kSopk || info.opcode == Opcode::kSSetpcB64 ? kScalar : kUniform;
  }
}

struct AllowedOperands {
  uint8_t dst;
  std::array<uint8_t, 3> src;
};

constexpr auto kAllowed = [] {
  std::array<AllowedOperands, std::size(kRows)> table = {};
  for (const OpcodeInfo& info : kRows) {
    AllowedOperands& allowed = table[static_cast<size_t>(info.opcode)];
    allowed.dst = AllowedDst(info);
    for (uint32_t i = 0; i < 3; ++i) allowed.src[i] = AllowedSource(info, i);
  }
  return table;
}();

[[gnu::always_inline]] inline Violation CheckSgpr(uint32_t reg, uint32_t count, Type type, uint32_t allowed) {
  if (reg == kM0 || reg == kNull || reg == kExec) {
    const bool fits = (count == 1 || reg == kNull) && !(reg == kM0 && type == Type::kMask);
    return fits && (allowed & kSpecial) != 0 ? "" : "a special register is not allowed here";
  }
  if ((allowed & kGeneral) == 0) return "a scalar register is not allowed here";
  const uint32_t end = count <= 2 ? kVccHi + 1 : kSgprCount;
  if (reg >= end || reg + count > end) return "there is no such scalar register";
  return (reg & (std::clamp(count, 1U, 4U) - 1)) == 0 ? "" : "a scalar operand is misaligned";
}

[[gnu::always_inline]] inline Violation CheckOperand(const Operand& operand, uint32_t count, Type type,
                                                     uint32_t allowed) {
  switch (operand.kind) {
    case Operand::Kind::kNone:
      return (allowed & kAbsent) != 0 ? "" : "an operand is missing";
    case Operand::Kind::kSgpr:
      return CheckSgpr(operand.reg, count, type, allowed);
    case Operand::Kind::kVgpr:
      if ((allowed & kVector) == 0) return "a vector register is not allowed here";
      return operand.reg < kVgprCount && operand.reg + count <= kVgprCount ? "" : "there is no such vector register";
    case Operand::Kind::kConstant:
      if ((allowed & kInline) == 0) return "a constant is not allowed here";
      if (IsInlineConstant(operand.bits, type)) return "";
      if ((allowed & kLiteral) == 0) return "a literal is not allowed here";
      return FitsLiteral(operand.bits, type) ? "" : "a constant does not fit a literal";
  }
  std::unreachable();
}

Violation CheckOperands(const Instruction& instruction, const OpcodeInfo& info) {
  const AllowedOperands& allowed = kAllowed[static_cast<size_t>(info.opcode)];
  // Elsewhere the row alone gives the sizes.
  const bool varies = info.encoding == Encoding::kMimg || info.encoding == Encoding::kGlobal;
  Violation violation = CheckOperand(instruction.dst, varies ? DstRegisters(instruction) : SizeInRegisters(info.dst),
                                     info.dst, allowed.dst);
  if (violation.empty()) {
    violation = CheckOperand(instruction.carry, 1, Type::kMask, info.Has(kCarryOut) ? kScalar : kAbsent);
  }
#pragma unroll
  for (uint32_t i = 0; i < 3; ++i) {
    if (!violation.empty()) break;
    const uint32_t count = varies ? SourceRegisters(instruction, i) : SizeInRegisters(info.src[i]);
    violation = CheckOperand(instruction.src[i], count, info.src[i], allowed.src[i]);
  }
  return violation;
}

Violation CheckConstantBus(const Instruction& instruction, const OpcodeInfo& info) {
  const auto is_uniform = [](const Operand& source) { return source.is_sgpr() || source.is_constant(); };
  if (std::ranges::count_if(instruction.src, is_uniform) < 2) return "";
  std::optional<uint32_t> literal;
  uint32_t scalars = 0;
  for (uint32_t i = 0; i < 3; ++i) {
    const Operand& source = instruction.src[i];
    if (const std::optional<uint32_t> needed = fields::SourceLiteral(instruction, i)) {
      if (literal && literal != needed) return "there are two different literals";
      literal = needed;
    } else if (!source.is_sgpr() || source.reg == kNull) {
      continue;
    }
    // One register or literal read at two widths counts twice.
    bool seen = false;
    for (uint32_t j = 0; j < i; ++j) {
      const Operand& other = instruction.src[j];
      seen |= source.is_sgpr()
                  ? other.is_sgpr() && other.reg == source.reg &&
                        SizeInRegisters(info.src[i]) == SizeInRegisters(info.src[j])
                  : fields::SourceLiteral(instruction, j) && SizeInBytes(info.src[i]) == SizeInBytes(info.src[j]);
    }
    scalars += seen ? 0 : 1;
  }
  const bool overloaded = IsVectorAlu(info.encoding) && scalars > (info.Has(kOneScalar) ? 1 : 2);
  return overloaded ? "too many scalar values on the constant bus" : "";
}

bool HasModifiers(const Instruction& instruction) {
  bool any = instruction.clamp | instruction.force_vop3 | instruction.glc | instruction.slc | instruction.dlc |
             instruction.fetch_inactive | instruction.bound_control | instruction.dst.neg | instruction.dst.abs;
  for (const Operand& source : instruction.src) any |= source.neg | source.abs;
  return any;
}

Violation CheckModifiers(const Instruction& instruction, const OpcodeInfo& info) {
  if (!HasModifiers(instruction)) return "";
  const bool has_vop3 = IsVectorAlu(info.encoding) && !info.Has(kCompactOnly) && !instruction.dpp.enabled;
  for (uint32_t i = 0; i < 3; ++i) {
    const Operand& source = instruction.src[i];
    if (!source.neg && !source.abs) continue;
    const bool takes_sign = IsFloat(info.src[i]) || (info.opcode == Opcode::kVCndmaskB32 && i < 2);
    if (!has_vop3 || !takes_sign) return "this source takes neither neg nor abs";
    if (info.src[i] == Type::kF64 && fields::SourceLiteral(instruction, i) &&
        !std::isfinite(std::bit_cast<double>(source.bits))) {
      return "the assembler cannot spell neg or abs of a 64-bit infinity or NaN";
    }
  }
  if (instruction.dst.neg || instruction.dst.abs) return "a destination takes neither neg nor abs";
  if (instruction.clamp && !(has_vop3 && (IsFloat(info.dst) || info.Has(kClamp)))) return "it cannot clamp";
  if (instruction.force_vop3 && !has_vop3) return "it has no VOP3 form";
  if ((instruction.fetch_inactive || instruction.bound_control) && !instruction.dpp.enabled &&
      !IsPermlane(info.opcode)) {
    return "it takes no lane controls";
  }
  const bool cached = info.Has(kLoad | kStore | kAtomic) && info.encoding != Encoding::kDs;
  if ((instruction.glc || instruction.slc || instruction.dlc) && !cached) return "it takes no cache policy";
  return instruction.slc && info.encoding == Encoding::kSmem ? "a scalar load takes no slc" : "";
}

Violation CheckImmediate(const Instruction& instruction, const OpcodeInfo& info) {
  const auto within = [&](fields::Field field, bool is_signed) {
    const uint64_t bits = field.Put(instruction.immediate);
    return instruction.immediate == (is_signed ? field.GetSigned(bits) : static_cast<int32_t>(field.Get(bits)));
  };
  bool fits = instruction.immediate == 0;
  switch (info.encoding) {
    case Encoding::kSopk:
    case Encoding::kSopp:
      fits |= !info.Has(kNoImmediate) && within(fields::sop::kImmediate, info.Has(kSigned));
      break;
    case Encoding::kSmem:
      fits = within(fields::smem::kOffset, true);
      break;
    case Encoding::kDs:
      fits = within(fields::ds::kOffset, false);
      break;
    case Encoding::kGlobal:
    case Encoding::kScratch:
      fits = within(fields::flat::kOffset, true);
      break;
    default:
      break;
  }
  return fits ? "" : "the immediate is out of range";
}

Violation CheckDpp(const Instruction& instruction, const OpcodeInfo& info) {
  const Dpp& dpp = instruction.dpp;
  if (!dpp.enabled) return "";
  if (info.opcode != Opcode::kVMovB32 || !instruction.src[0].is_vgpr()) return "DPP needs v_mov_b32 of a VGPR";
  const uint32_t family = dpp.control & ~15U;
  const bool shift = family >= Dpp::kRowShiftLeft && family <= Dpp::kRowRotateRight && dpp.control != family;
  const bool known = dpp.control < Dpp::kRowShiftLeft || shift || family == Dpp::kRowShare || family == Dpp::kRowXor ||
                     dpp.control == Dpp::kRowMirror || dpp.control == Dpp::kRowHalfMirror;
  return known && dpp.row_mask <= 0xf && dpp.bank_mask <= 0xf ? "" : "there is no such DPP control";
}

Violation CheckAddress(const Instruction& instruction, const OpcodeInfo& info) {
  if (info.encoding == Encoding::kScratch && instruction.src[0].present() && instruction.src[2].present()) {
    return "a scratch access takes one address register at most";
  }
  if (info.encoding != Encoding::kMimg) return "";
  const ImageFields& image = instruction.image;
  if (image.dmask == 0 || image.dmask > 0xf) return "dmask names no channels";
  if (info.Has(kGather) && !std::has_single_bit(image.dmask)) return "a gather takes one channel";
  if (info.src[2] != Type::kNone && image.dim >= Dim::k2DMsaa) return "a multisampled image takes no sampler";
  if (info.Has(kLod) && info.opcode != Opcode::kImageGetResinfo && image.dim >= Dim::k2DMsaa) {
    return "a multisampled image has no levels";
  }
  if (!info.Has(kAtomic)) return "";
  if (image.dmask != (info.opcode == Opcode::kImageAtomicCmpswap ? 3 : 1)) return "dmask does not suit the atomic";
  const bool returns_elsewhere = instruction.dst.present() && instruction.dst.reg != instruction.src[1].reg;
  return returns_elsewhere ? "an image atomic returns in its data register" : "";
}

template <auto... kChecks>
Violation FirstViolation(const Instruction& instruction, const OpcodeInfo& info) {
  Violation violation;
  return ((violation = kChecks(instruction, info)).empty() && ...) ? "" : violation;
}

}  // namespace

std::string_view FindViolation(const Instruction& instruction) {
  return FirstViolation<CheckAddress, CheckOperands, CheckConstantBus, CheckModifiers, CheckImmediate, CheckDpp>(
      instruction, RowOf(instruction.opcode));
}

}  // namespace shrike::isa

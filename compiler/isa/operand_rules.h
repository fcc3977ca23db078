// What may stand in an operand's place: the part that the rules of all encodings share.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <utility>

#include "compiler/isa/operand.h"

namespace shrike::isa {

// Empty if the rule is kept.
using Violation = std::string_view;

// A set of the things that may stand in an operand's place.
enum Allowed : uint32_t {
  kAbsent = 1,
  kGeneral = 2,  // A numbered scalar register, or vcc.
  kSpecial = 4,  // m0, null or exec.
  kVector = 8,
  kInline = 16,
  kLiteral = 32,
  kStatus = 64,  // scc, vccz or execz.
  kScalar = kGeneral | kSpecial,
  kUniform = kScalar | kStatus | kInline | kLiteral,
};

[[gnu::always_inline]] inline Violation CheckSgpr(uint32_t reg, uint32_t count, uint32_t allowed) {
  if (reg >= kM0) {
    if (reg >= kVccz && reg <= kScc) return (allowed & kStatus) != 0 ? "" : "a status bit is not allowed here";
    if (reg > kExecHi) return "there is no such scalar register";
    const bool fits = count == 1 || reg == kNull || (reg == kExec && count == 2);
    return fits && (allowed & kSpecial) != 0 ? "" : "a special register is not allowed here";
  }
  if ((allowed & kGeneral) == 0) return "a scalar register is not allowed here";
  if (reg + count > kVccHi + 1) return "there is no such scalar register";
  return (reg & (std::clamp(count, 1U, 4U) - 1)) == 0 ? "" : "a scalar operand is misaligned";
}

[[gnu::always_inline]] inline Violation CheckOperand(const Operand& operand, uint32_t count, Type type,
                                                     uint32_t allowed) {
  switch (operand.kind) {
    case Operand::Kind::kNone:
      return (allowed & kAbsent) != 0 ? "" : "an operand is missing";
    case Operand::Kind::kSgpr:
      return CheckSgpr(operand.reg, count, allowed);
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

}  // namespace shrike::isa

// What several stages must know of the instruction set: which sources fit together, and which opcodes are related.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <utility>

#include "compiler/backend/machine_ir.h"
#include "compiler/isa/instruction.h"

namespace shrike::backend {

// The instruction with its operands in their places.
isa::Instruction ToHardware(const Instr& instr);

// A constant that takes a word of its own in the instruction.
inline bool IsLiteral(const Operand& operand, isa::Type type) {
  return operand.is_constant() && !IsInlineConstant(operand.bits, type);
}

// What one vector instruction may read from outside the vector registers.
class ConstantBus {
 public:
  explicit ConstantBus(const isa::OpcodeInfo& info) : room_(info.Has(isa::kOneScalar) ? 1 : 2) {}

  // Whether the source can stay where it is.
  bool Take(const Operand& source, isa::Type type);

 private:
  uint32_t room_;
  // The one literal, and the type that it is read as.
  std::optional<std::pair<uint64_t, isa::Type>> literal_;
};

// Whether an ALU instruction can read all of its sources where they are.
bool CanReadSources(const Instr& instr);

// A row of a table of related opcodes.
struct OpcodePair {
  isa::Opcode opcode;
  isa::Opcode other;
};

std::optional<isa::Opcode> FindOther(std::span<const OpcodePair> pairs, isa::Opcode opcode);

isa::Opcode OppositeBranch(isa::Opcode branch);

// These give nothing for what is not a vector comparison, or if the table has no such row.
//
// True exactly where `comparison` is false.
std::optional<isa::Opcode> OppositeComparison(isa::Opcode comparison);
// The same, with its sources in the other order.
std::optional<isa::Opcode> MirroredComparison(isa::Opcode comparison);
// The same, writing exec.
std::optional<isa::Opcode> ComparisonIntoExec(isa::Opcode comparison);

}  // namespace shrike::backend

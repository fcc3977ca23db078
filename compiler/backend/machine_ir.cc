#include "compiler/backend/machine_ir.h"

#include <fmt/format.h>

#include <array>
#include <string_view>
#include <utility>

namespace shrike::backend {
namespace {

std::string PlaceText(const Operand& operand) {
  const Place place = operand.place;
  if (operand.file == File::kScalar && !place.spilled && place.index == isa::kExec) return "exec";
  if (operand == kNull) return "null";
  return fmt::format("{}{}{}", operand.file == File::kScalar ? 's' : 'v', place.spilled ? "slot" : "", place.index);
}

std::string ListText(const std::vector<Operand>& operands, bool placed) {
  std::string text;
  for (const Operand& operand : operands) {
    if (operand.present()) text += (text.empty() ? "" : ", ") + ToText(operand, placed);
  }
  return text;
}

}  // namespace

bool Instr::is_alu() const {
  const isa::Encoding encoding = Info(opcode).encoding;
  return pseudo == Pseudo::kNone && (IsScalarAlu(encoding) || IsVectorAlu(encoding));
}

std::vector<uint32_t> CountUses(const Program& program) {
  std::vector<uint32_t> uses(program.registers.size());
  for (const Block& block : program.blocks) {
    for (const Instr& instr : block.instrs) {
      for (const Operand& source : instr.srcs) {
        if (source.is_virtual()) ++uses[source.id];
      }
    }
  }
  return uses;
}

std::string ToText(const Operand& operand, bool placed) {
  const std::string sign = std::string(operand.neg ? "-" : "") + (operand.abs ? "abs " : "");
  switch (operand.kind) {
    case Operand::Kind::kNone:
      return "_";
    case Operand::Kind::kConstant:
      return fmt::format("{}{:#x}", sign, operand.bits);
    case Operand::Kind::kPhysical:
      return sign + PlaceText(operand);
    case Operand::Kind::kWholeWave:
      return fmt::format("%w{}", operand.id);
    case Operand::Kind::kVirtual:
      break;
  }
  std::string text = fmt::format("{}%{}{}", sign, operand.file == File::kScalar ? 's' : 'v', operand.id);
  if (operand.offset != 0 || operand.size != 1) {
    text += fmt::format("[{}:{}]", operand.offset, operand.offset + operand.size - 1);
  }
  return placed ? text + "@" + PlaceText(operand) : text;
}

std::string ToText(const Instr& instr, bool placed) {
  constexpr std::array<std::string_view, 5> kPseudoNames = {"", "launch", "copy", "phis", "phi_copy"};
  std::string text = ListText(instr.defs, placed);
  if (!text.empty()) text += " = ";
  text += instr.pseudo == Pseudo::kNone ? Info(instr.opcode).name : kPseudoNames[std::to_underlying(instr.pseudo)];
  if (!instr.srcs.empty()) text += " " + ListText(instr.srcs, placed);
  if (instr.immediate != 0) text += fmt::format(" immediate={}", instr.immediate);
  if (instr.target) text += fmt::format(" b{}", *instr.target);
  return text;
}

std::string ToText(const Program& program) {
  std::string text;
  for (size_t index = 0; index < program.blocks.size(); ++index) {
    const Block& block = program.blocks[index];
    text += fmt::format("b{}:\n", index);
    for (const Instr& instr : block.instrs) text += "  " + ToText(instr, program.allocated) + "\n";
    for (const uint32_t successor : block.lane_successors) text += fmt::format("  # lanes go to b{}\n", successor);
  }
  return text;
}

}  // namespace shrike::backend

// Each instruction on its own, and its place in its block. An instruction whose registers have no places yet is given
// made-up ones, so that the instruction set's own rules can judge it.
#include "validate/machine/validator.h"

#include <fmt/format.h>

#include <algorithm>
#include <string_view>

#include "compiler/backend/hardware.h"
#include "validate/machine/ssa_form.h"

namespace shrike::validate {
namespace {

using backend::Block;
using backend::File;
using backend::Instr;
using backend::Operand;
using backend::Program;
using backend::Pseudo;

// The name of a broken rule, or nothing.
using Rule = std::string_view;

Rule CheckOperand(const Program& program, const Operand& operand) {
  if (operand.kind == Operand::Kind::kWholeWave) {
    return program.allocated || operand.id >= program.whole_wave_vgprs ? "unknown register" : "";
  }
  if (!operand.is_virtual()) return "";
  if (operand.id >= program.registers.size()) return "unknown register";
  const backend::VirtualRegister& declared = program.registers[operand.id];
  return operand.file != declared.file || operand.offset + operand.size > declared.size ? "operand outside its register"
                                                                                        : "";
}

Rule CheckPseudo(const Program& program, const Block& block, size_t position) {
  const Instr& instr = block.instrs[position];
  if (program.expanded) return "pseudo instruction left";
  if (!instr.is_copy()) return position == 0 && instr.srcs.empty() ? "" : "misplaced pseudo instruction";
  if (instr.defs.size() != instr.srcs.size()) return "malformed copy";
  for (size_t i = 0; i < instr.defs.size(); ++i) {
    const Operand& def = instr.defs[i];
    const Operand& src = instr.srcs[i];
    if (!def.is_virtual() || !src.present() || def.size != 1 || src.size != 1 || src.neg || src.abs) {
      return "malformed copy";
    }
    if (def.is_scalar() && src.is_vector()) return "copy from a vector to a scalar";
  }
  return "";
}

Rule CheckHardware(const Program& program, const Instr& instr) {
  const bool is_image = Info(instr.opcode).encoding == isa::Encoding::kMimg;
  const size_t address_words = is_image ? AddressLayout(instr.opcode, instr.dim).size : 0;
  if (instr.defs.size() > 2 ||
      std::max<size_t>(instr.srcs.size(), backend::kFirstAddressWord) != backend::kFirstAddressWord + address_words) {
    return "wrong number of operands";
  }
  for (size_t i = backend::kFirstAddressWord; i < instr.srcs.size(); ++i) {
    if (!instr.srcs[i].is_vector() || instr.srcs[i].size != 1) return "an image address is not in vector registers";
  }

  isa::Instruction hardware = ToHardware(instr);
  const size_t sources = std::min<size_t>(instr.srcs.size(), backend::kFirstAddressWord);
  const auto make_up_place = [&](const Operand& operand, isa::Operand& placed) {
    constexpr uint32_t kWidestRegister = 16;
    if (program.allocated || !operand.is_virtual()) return;
    // Registers differ by the first source that names them.
    uint32_t first = 0;
    while (first < sources && !(instr.srcs[first].is_virtual() && instr.srcs[first].id == operand.id)) ++first;
    placed.reg = first * kWidestRegister + operand.offset;
  };
  for (size_t i = 0; i < sources; ++i) make_up_place(instr.srcs[i], hardware.src[i]);
  for (size_t i = 0; i < instr.defs.size(); ++i) make_up_place(instr.defs[i], i == 0 ? hardware.dst : hardware.carry);
  if (const Rule violation = FindViolation(hardware); !violation.empty()) return violation;

  const auto misfits = [](const Operand& operand, uint32_t registers) {
    return operand.is_register() && (operand.place.spilled || operand.size != registers);
  };
  if (!instr.defs.empty() && misfits(instr.defs[0], DstRegisters(hardware))) return "operand of the wrong size";
  for (uint32_t i = 0; i < sources; ++i) {
    if (misfits(instr.srcs[i], SourceRegisters(hardware, i))) return "operand of the wrong size";
  }
  return "";
}

Rule CheckInstr(const Program& program, const Block& block, size_t position, bool scc_is_set) {
  const Instr& instr = block.instrs[position];
  for (const std::vector<Operand>* operands : {&instr.defs, &instr.srcs}) {
    for (const Operand& operand : *operands) {
      if (const Rule broken = CheckOperand(program, operand); !broken.empty()) return broken;
    }
  }
  if (instr.target.has_value() != instr.has(isa::kBranch) || instr.target.value_or(0) >= program.blocks.size()) {
    return "bad branch target";
  }
  if (instr.target && position + 1 < block.instrs.size()) return "branch inside a block";
  if (instr.has(isa::kReadsScc) && !scc_is_set) return "scc does not hold a test";
  return instr.pseudo == Pseudo::kNone ? CheckHardware(program, instr) : CheckPseudo(program, block, position);
}

}  // namespace

std::optional<MachineError> ValidateMachineIr(const Program& program) {
  for (size_t index = 0; index < program.blocks.size(); ++index) {
    const Block& block = program.blocks[index];
    // Whether the last to write scc was an instruction that does nothing else.
    bool scc_is_set = false;
    for (size_t position = 0; position < block.instrs.size(); ++position) {
      const Instr& instr = block.instrs[position];
      if (const Rule broken = CheckInstr(program, block, position, scc_is_set); !broken.empty()) {
        return ErrorAt(broken, instr, index, program.allocated);
      }
      if (instr.has(isa::kWritesScc)) scc_is_set = instr.is_test();
    }
    if (std::ranges::any_of(block.lane_successors, [&](uint32_t next) { return next >= program.blocks.size(); })) {
      return MachineError{"bad branch target", fmt::format("the lanes of block {} go nowhere", index)};
    }
  }
  if (program.blocks.empty() || program.blocks.back().instrs.empty() ||
      !program.blocks.back().instrs.back().is(isa::Opcode::kSEndpgm)) {
    return MachineError{"no end", "the program does not end with s_endpgm"};
  }
  if (program.allocated) return std::nullopt;
  if (std::optional<MachineError> error = CheckSsaForm(program, File::kScalar)) return error;
  return CheckSsaForm(program, File::kVector);
}

}  // namespace shrike::validate

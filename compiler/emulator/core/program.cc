#include "compiler/emulator/core/program.h"

#include <utility>

#include "compiler/emulator/core/trap.h"

namespace shrike::emulator {
namespace {

using isa::Encoding;
using isa::Opcode;
using isa::Type;

const SemanticsTable& AllSemantics() {
  static const SemanticsTable all = [] {
    SemanticsTable table;
    for (const auto define : {DefineScalarOps, DefineControlOps, DefineIntegerOps, DefineFloatOps, DefineComparisons,
                              DefineLaneOps, DefineMemoryOps, DefineImageOps, DefineAtomicFunctions}) {
      define(table);
    }
    return table;
  }();
  return all;
}

void CheckResources(const Executable& executable) {
  constexpr uint32_t kLdsBytes = 64 << 10;
  CheckRange("the VGPR count", executable.vgprs, 0, isa::kVgprCount);
  CheckRange("the SGPR count", executable.sgprs, 0, isa::kSgprCount);
  CheckRange("the size of LDS", executable.lds_bytes, 0, kLdsBytes);
  CheckRange("the size of the spill area", executable.spill_bytes, 0, executable.scratch_bytes);
}

Queue QueueOf(const isa::Instruction& instruction, const isa::OpcodeInfo& info) {
  switch (info.encoding) {
    case Encoding::kSmem:
      return Queue::kScalarLoad;
    case Encoding::kDs:
      return Queue::kLds;
    case Encoding::kGlobal:
    case Encoding::kScratch:
    case Encoding::kMimg:
      if (!instruction.dst.present()) return Queue::kVectorStore;
      return info.encoding == Encoding::kMimg && instruction.src[2].present() ? Queue::kSample : Queue::kVectorLoad;
    default:
      return Queue::kNone;
  }
}

void AddImplicitSources(Step& step, isa::Instruction& instruction) {
  const isa::OpcodeInfo& info = *step.info;
  const auto add = [&](isa::Operand operand, Type type) {
    instruction.src[step.source_count] = operand;
    step.types[step.source_count++] = type;
  };
  while (step.source_count < 3 && step.types[step.source_count] != Type::kNone) ++step.source_count;
  if (info.Has(isa::kTied) && step.source_count < 3) add(instruction.dst, info.dst);
  if (info.encoding == Encoding::kSopk) add(isa::Constant(static_cast<uint32_t>(instruction.immediate)), Type::kB32);
  if (info.encoding == Encoding::kSop1 && info.Has(isa::kWritesExec)) add(isa::Sgpr(isa::kExec), Type::kB32);
}

[[gnu::always_inline]] inline void AddRegisters(const isa::Operand& operand, uint32_t count, Program& program) {
  if (operand.is_sgpr() && operand.reg == isa::kNull) return;
  for (uint32_t reg = operand.reg; reg < operand.reg + count; ++reg) {
    const uint32_t declared = operand.is_vgpr() ? program.executable.vgprs : program.executable.sgprs;
    const RegisterId id = operand.is_vgpr() ? kFirstVgprId + reg : reg;
    if (reg >= declared && (operand.is_vgpr() || reg < isa::kSgprCount)) {
      Trap(kRegisterOutOfRange, "the code uses {}, and the kernel declares {}", RegisterName(id), declared);
    }
    program.registers.push_back(id);
  }
}

void ListRegisters(Step& step, Program& program) {
  const isa::Instruction& instruction = step.instruction;
  step.first_register = program.registers.size();
  for (uint32_t i = 0; i < 3; ++i) {
    const isa::Operand& source = instruction.src[i];
    if (source.is_vgpr() || source.is_sgpr()) AddRegisters(source, isa::SourceRegisters(instruction, i), program);
  }
  if (step.info->encoding == Encoding::kMimg) {
    const uint32_t size = isa::AddressLayout(instruction.opcode, instruction.image.dim).size;
    for (uint32_t i = 0; i < size; ++i) AddRegisters(isa::Vgpr(instruction.image.address[i]), 1, program);
  }
  if (instruction.opcode == Opcode::kSCbranchVccz || instruction.opcode == Opcode::kSCbranchVccnz) {
    AddRegisters(isa::Sgpr(isa::kVcc), 1, program);
  }
  step.reads = program.registers.size() - step.first_register;
  AddRegisters(instruction.dst, isa::DstRegisters(instruction), program);
  AddRegisters(instruction.carry, instruction.carry.present() ? 1 : 0, program);
  step.writes = program.registers.size() - step.first_register - step.reads;
}

Step MakeStep(isa::DecodedInstruction& decoded, const SemanticsTable& table, Program& program) {
  isa::Instruction& instruction = decoded.instruction;
  const isa::OpcodeInfo& info = isa::Info(instruction.opcode);
  const Semantics& semantics = table[instruction.opcode];
  SHRIKE_CHECK(semantics.execute != nullptr, "{} has no meaning", info.name);
  Step step = {.execute = instruction.dpp.enabled ? ExecuteDpp : semantics.execute,
               .semantics = &semantics,
               .info = &info,
               .instruction = instruction,
               .types = info.src,
               .queue = QueueOf(instruction, info)};
  ListRegisters(step, program);
  if (isa::IsScalarAlu(info.encoding) || isa::IsVectorAlu(info.encoding)) AddImplicitSources(step, instruction);
  if (step.execute == ExecuteVectorAlu) step.execute = ChooseVectorAluHandler(step);
  if (info.Has(isa::kBranch)) {
    const std::optional<uint32_t> target = isa::FindInstruction(program.decoded, decoded.target());
    if (!target) Trap(kInvalidKernel, "the branch at {:#x} goes to no instruction", decoded.offset);
    step.target = *target;
  }
  return step;
}

}  // namespace

void CheckRange(std::string_view what, uint64_t value, uint64_t least, uint64_t most) {
  if (value < least || value > most) Trap(kInvalidKernel, "{} is {}, outside {} to {}", what, value, least, most);
}

Program LoadProgram(Executable executable) {
  CheckResources(executable);
  Result<std::vector<isa::DecodedInstruction>> decoded = isa::Decode(executable.code);
  if (!decoded) Trap(kInvalidKernel, "{}", decoded.error().message);
  Program program = {.executable = std::move(executable), .decoded = *std::move(decoded)};
  program.steps.reserve(program.decoded.size());
  program.registers.reserve(4 * program.decoded.size());
  const SemanticsTable& table = AllSemantics();
  for (isa::DecodedInstruction& one : program.decoded) program.steps.push_back(MakeStep(one, table, program));
  return program;
}

}  // namespace shrike::emulator

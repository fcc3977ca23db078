#include "compiler/emulator/core/program.h"

#include <algorithm>
#include <utility>

#include "compiler/emulator/core/find_code.h"
#include "compiler/emulator/core/wave.h"
#include "compiler/isa/disassembler.h"

namespace shrike::emulator {
namespace {

using isa::Encoding;
using isa::Opcode;
using isa::Type;

void CheckResources(const Executable& executable) {
  constexpr uint32_t kLdsBytes = 64 << 10;
  const uint32_t size = executable.wave_size;
  if (size != kLanes && size != 2 * kLanes) Trap(kInvalidKernel, "a wave has {} lanes", size);
  CheckRange("the VGPR count", executable.vgprs, 0, isa::kVgprCount);
  CheckRange("the count of shared VGPRs", executable.shared_vgprs, 0,
             size == kLanes ? 0 : isa::kVgprCount - executable.vgprs);
  CheckRange("the SGPR count", executable.sgprs, 0, isa::kSgprCount);
  CheckRange("the size of LDS", executable.lds_bytes, 0, kLdsBytes);
}

Queue QueueOf(const isa::Instruction& instruction, const isa::OpcodeInfo& info) {
  if (info.encoding == Encoding::kSmem) return Queue::kScalarLoad;
  if (info.encoding == Encoding::kDs) return Queue::kLds;
  if (!isa::IsVectorMemory(info.encoding) || !info.Has(isa::kLoad | isa::kStore | isa::kAtomic)) return Queue::kNone;
  if (!instruction.dst.present() && !info.Has(isa::kLoad)) return Queue::kVectorStore;
  return info.encoding == Encoding::kMimg && instruction.src[2].present() ? Queue::kSample : Queue::kVectorLoad;
}

void ListAluSources(Step& step) {
  const isa::Instruction& instruction = step.instruction;
  const isa::OpcodeInfo& info = *step.info;
  const auto add = [&](const isa::Operand& operand, Type type) {
    step.sources[step.source_count] = operand;
    step.types[step.source_count++] = type;
  };
  for (uint32_t i = 0; i < 3 && info.src[i] != Type::kNone; ++i) add(instruction.src[i], info.src[i]);
  if (info.Has(isa::kTied)) add(instruction.dst, info.dst);
  if (info.Has(isa::kReadsVcc)) add(isa::Sgpr(isa::kVcc), Type::kMask);
  if (info.encoding == Encoding::kSopk) add(isa::Constant(static_cast<uint32_t>(instruction.immediate)), Type::kB32);
  if (info.encoding == Encoding::kSop1 && info.Has(isa::kWritesExec)) add(isa::Sgpr(isa::kExec), info.dst);
}

uint32_t MaskWritten(const isa::Instruction& instruction, const isa::OpcodeInfo& info) {
  if (info.Has(isa::kWritesExec)) return isa::kExec;
  if (info.dst == Type::kMask) return instruction.dst.reg;
  return instruction.carry.present() ? instruction.carry.reg : isa::kNull;
}

const Program::Refusal* FindRefusal(const Program& program, uint32_t offset) {
  const auto found = std::ranges::lower_bound(program.refusals, offset, {}, &Program::Refusal::offset);
  return found != program.refusals.end() && found->offset == offset ? &*found : nullptr;
}

void Refuse(const Step& step, Wave& wave) {
  const Program& program = wave.machine.program;
  const Trapped& trap = FindRefusal(program, program.decoded[program.IndexOf(step)].offset)->trap;
  Trap(trap.check, "{}", trap.message);
}

void RefuseAsUnsupported(const Step& step, Wave& /*wave*/) {
  Trap(kUnsupported, "{} is not emulated in this form", step.info->name);
}

class StepMaker {
 public:
  StepMaker(Program& program, const isa::DecodedInstruction& decoded)
      : program_(program),
        decoded_(decoded),
        instruction_(decoded.instruction),
        info_(isa::Info(instruction_.opcode)),
        step_(program.steps.emplace_back(Step{Refuse, &SemanticsOf(info_.opcode), &info_, instruction_})) {}

  void Make() {
    if (!program_.refusals.empty() && FindRefusal(program_, decoded_.offset) != nullptr) return;
    const bool vector = isa::IsVectorAlu(info_.encoding);
    if (vector || isa::IsScalarAlu(info_.encoding)) ListAluSources(step_);
    ListRegisters();
    if (info_.Has(isa::kBranch)) FindTarget();
    step_.execute = step_.semantics->execute;
    if (step_.execute == nullptr || (isa::IsMemory(info_.encoding) && !IsMemoryStepSupported(step_))) {
      step_.execute = RefuseAsUnsupported;
      return;
    }
    if (step_.execute == ExecuteVectorAlu) step_.execute = ChooseVectorAluHandler(step_);
    if (vector) step_.mask = MaskWritten(instruction_, info_);
    step_.queue = QueueOf(instruction_, info_);
    step_.by_halves = (vector || (isa::IsMemory(info_.encoding) && info_.encoding != Encoding::kSmem)) &&
                      !step_.semantics->whole_wave;
  }

 private:
  [[gnu::always_inline]] void Add(const isa::Operand& operand, uint32_t count) {
    const Executable& executable = program_.executable;
    if (operand.is_sgpr() && operand.reg == isa::kNull) return;
    for (uint32_t reg = operand.reg; reg < operand.reg + count; ++reg) {
      const uint32_t declared = operand.is_vgpr() ? executable.vgprs : executable.sgprs;
      const RegisterId id = operand.is_vgpr() ? kFirstVgprId + reg : reg;
      if (reg >= declared && (operand.is_vgpr() || reg < isa::kSgprCount)) {
        if (!operand.is_vgpr() || reg >= declared + executable.shared_vgprs) {
          Trap(kRegisterOutOfRange, "the code uses {}, and the kernel declares {}", RegisterName(id), declared);
        }
        step_.names_shared_vgpr = true;
      }
      program_.registers.push_back(id);
    }
  }

  uint32_t MaskRegisters() const { return program_.executable.wave_size / kLanes; }

  void ListImplicitReads() {
    const Opcode opcode = info_.opcode;
    if (info_.encoding == Encoding::kMimg) {
      const isa::ImageFields& image = instruction_.image;
      const auto layout = isa::AddressLayout(opcode, image.dim, image.a16);
      // A compiler may leave any register in the place of a layer that does not count.
      const uint32_t without_layer = image.a16 ? (layout.axes + 1) / 2 : layout.axes;
      const uint32_t used = IgnoresLayer(opcode, image.dim) ? without_layer : layout.size;
      for (uint32_t i = 0; i < used; ++i) Add(isa::Vgpr(image.address[i]), 1);
    }
    if (instruction_.buffer.scalar_offset.is_sgpr()) Add(instruction_.buffer.scalar_offset, 1);
    if (info_.Has(isa::kTied)) Add(instruction_.dst, isa::DstRegisters(instruction_));
    if (info_.Has(isa::kReadsScc)) Add(isa::Sgpr(isa::kScc), 1);
    if (info_.Has(isa::kRelative)) Add(isa::Sgpr(isa::kM0), 1);
    if (info_.Has(isa::kWritesExec)) Add(isa::Sgpr(isa::kExec), MaskRegisters());
    if (info_.Has(isa::kReadsVcc) || opcode == Opcode::kSCbranchVccz || opcode == Opcode::kSCbranchVccnz) {
      Add(isa::Sgpr(isa::kVcc), MaskRegisters());
    }
  }

  void ListRegisters() {
    step_.first_register = program_.registers.size();
    for (uint32_t i = 0; i < 3; ++i) {
      const isa::Operand& source = instruction_.src[i];
      if (source.is_vgpr() || source.is_sgpr()) Add(source, isa::SourceRegisters(instruction_, i));
    }
    ListImplicitReads();
    step_.reads = program_.registers.size() - step_.first_register;
    Add(instruction_.dst, isa::DstRegisters(instruction_));
    if (instruction_.carry.present()) Add(instruction_.carry, MaskRegisters());
    if (info_.opcode == Opcode::kVSwapB32) Add(instruction_.src[0], 1);
    if (info_.Has(isa::kWritesExec)) Add(isa::Sgpr(isa::kExec), MaskRegisters());
    if (info_.Has(isa::kWritesScc)) Add(isa::Sgpr(isa::kScc), 1);
    step_.writes = program_.registers.size() - step_.first_register - step_.reads;
  }

  void FindTarget() {
    step_.target = isa::FindInstruction(program_.decoded, decoded_.target()).value_or(Step::kNoTarget);
    if (step_.target == Step::kNoTarget && !program_.executable.open_ended) {
      Trap(kInvalidKernel, "the branch at {:#x} goes to no instruction", decoded_.offset);
    }
  }

  Program& program_;
  const isa::DecodedInstruction& decoded_;
  const isa::Instruction& instruction_;
  const isa::OpcodeInfo& info_;
  Step& step_;
};

}  // namespace

const Semantics& SemanticsOf(Opcode opcode) {
  static const SemanticsTable all = [] {
    SemanticsTable table;
    // Packed math is defined by the 16-bit operations, and so comes after them.
    for (const auto define :
         {DefineScalarOps, DefineControlOps, DefineHardwareRegisters, DefineIntegerOps, DefineByteOps, DefineFloatOps,
          DefineConversions, DefineDivision, DefinePackedOps, DefineComparisons, DefineLaneOps, DefineRelativeMoves,
          DefineMemoryOps, DefineImageOps, DefineAtomicFunctions}) {
      define(table);
    }
    return table;
  }();
  return all[opcode];
}

std::string Program::Text(uint32_t index) const {
  const isa::DecodedInstruction& one = decoded[index];
  if (FindRefusal(*this, one.offset) == nullptr) return isa::ToText(one.instruction);
  std::string text = ".long ";
  for (uint32_t word = 0; word < one.size / 4; ++word) {
    text += fmt::format("{}{:#010x}", word == 0 ? "" : ", ", LoadBits(executable.code, one.offset + 4 * word, 4));
  }
  return text;
}

std::string Program::Listing() const {
  std::string text;
  for (uint32_t i = 0; i < steps.size(); ++i) {
    text += fmt::format("{:5x}: {}", decoded[i].offset, Text(i));
    text += steps[i].target == Step::kNoTarget ? "\n" : fmt::format("  ; to {:x}\n", decoded[steps[i].target].offset);
  }
  return text;
}

void CheckRange(std::string_view what, uint64_t value, uint64_t least, uint64_t most) {
  if (value < least || value > most) Trap(kInvalidKernel, "{} is {}, outside {} to {}", what, value, least, most);
}

Program LoadProgram(Executable executable, ByteSpan code) {
  CheckResources(executable);
  Program program = {.executable = std::move(executable)};
  FindCode(code, program);
  const size_t extent = program.decoded.empty() ? 0 : program.decoded.back().offset + program.decoded.back().size;
  program.executable.code.assign(code.data(), code.data() + extent);
  program.steps.reserve(program.decoded.size());
  program.registers.reserve(4 * program.decoded.size());
  for (const isa::DecodedInstruction& one : program.decoded) StepMaker(program, one).Make();
  return program;
}

Program LoadProgram(Executable executable) {
  const Bytes code = std::exchange(executable.code, {});
  return LoadProgram(std::move(executable), code);
}

}  // namespace shrike::emulator

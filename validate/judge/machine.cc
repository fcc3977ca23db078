#include "validate/judge/machine.h"

#include "compiler/emulator/vec4/emulator.h"
#include "compiler/isa/disassembler.h"
#include "compiler/isa/vec4/encoding.h"
#include "validate/job/job.h"

namespace shrike::validate {

std::string_view IsaName(Isa isa) { return isa == Isa::kVec4 ? subject::kVec4 : subject::kGfx10; }

Result<std::string> DisassembleKernel(Isa isa, const abi::Kernel& kernel) {
  return isa == Isa::kVec4 ? vec4::Disassemble(kernel.code) : isa::Disassemble(kernel.code);
}

KernelRunner LoadKernel(Isa isa, const abi::Kernel& kernel) {
  if (isa == Isa::kVec4) return std::bind_front(&vec4::Emulator::Run, vec4::Emulator(kernel));
  return std::bind_front(&emulator::Emulator::Run, emulator::Emulator(kernel));
}

}  // namespace shrike::validate

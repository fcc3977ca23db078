#include "validate/pipeline/machine.h"

#include <utility>

#include "compiler/backend/vec4/backend.h"
#include "compiler/emulator/vec4/emulator.h"
#include "compiler/isa/disassembler.h"
#include "compiler/isa/vec4/encoding.h"

namespace shrike::validate {

void LowerForMachine(const ir::Shader& shader, const Recipe& recipe, const passes::ApplyStep& apply) {
  if (recipe.isa == Isa::kVec4 && recipe.write_spirv)
    Unsupported("IR that is lowered for vec4 cannot be written as SPIR-V");
  recipe.isa == Isa::kVec4 ? vec4::Lower(shader, apply) : backend::Lower(shader, apply);
}

Result<backend::Output> CompileToMachine(const ir::Shader& shader, const Recipe& recipe, const StageListener& listener,
                                         const backend::StageHook& after_stage) {
  if (recipe.isa == Isa::kVec4) {
    listener(IsaName(recipe.isa));
    return Guard([&] {
      vec4::Output output = Unwrap(vec4::Compile(shader));
      const backend::Stats stats = {.instructions = output.instructions, .vgprs = output.kernel.vgprs};
      return backend::Output{std::move(output.kernel), stats};
    });
  }
  std::span<const backend::CompileStage> remaining = backend::CompileStages();
  listener(remaining.front().name);
  return backend::Compile(shader, *recipe.backend, [&](std::string_view stage, backend::Program& machine) {
    if (after_stage) after_stage(stage, machine);
    remaining = remaining.subspan(1);
    if (!remaining.empty()) listener(remaining.front().name);
  });
}

Result<std::string> DisassembleKernel(Isa isa, const abi::Kernel& kernel) {
  return isa == Isa::kVec4 ? vec4::Disassemble(kernel.code) : isa::Disassemble(kernel.code);
}

KernelRunner LoadKernel(Isa isa, const abi::Kernel& kernel) {
  if (isa == Isa::kVec4) return std::bind_front(&vec4::Emulator::Run, vec4::Emulator(kernel));
  return std::bind_front(&emulator::Emulator::Run, emulator::Emulator(kernel));
}

}  // namespace shrike::validate

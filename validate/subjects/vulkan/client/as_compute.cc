#include "validate/subjects/vulkan/client/as_compute.h"

#include <algorithm>
#include <utility>

#include "runtime/device/opcodes.h"
#include "runtime/source/instructions.h"
#include "validate/subjects/vulkan/client/spirv_words.h"

namespace shrike::validate::vulkan {
namespace {

using enum spv::Op;

bool TakesDerivatives(spv::Op op) {
  switch (op) {
    case OpImageSampleImplicitLod:
    case OpImageSampleDrefImplicitLod:
    case OpImageSampleProjImplicitLod:
    case OpImageSampleProjDrefImplicitLod:
    case OpImageQueryLod:
      return true;
    default:
      return ClassOf(op) == OpClass::kDerivative;
  }
}

bool WritesSharedMemory(const oracle::SpirvModule& module, const oracle::Instruction& instruction) {
  using enum spv::StorageClass;
  if (instruction.op == OpStore || instruction.op == OpCopyMemory) {
    const spv::StorageClass storage = module.TypeOf(instruction[0]).storage;
    return storage != Function && storage != Private && storage != Output;
  }
  return instruction.op == OpImageWrite || (instruction.op != OpAtomicLoad && IsAtomic(instruction.op));
}

}  // namespace

bool NeedsQuads(const oracle::SpirvModule& module) {
  return std::ranges::any_of(module.functions(), [](const oracle::FunctionBody& function) {
    return std::ranges::any_of(function.instructions, TakesDerivatives, &oracle::Instruction::op);
  });
}

Helpers ChooseHelpers(const oracle::SpirvModule& module, bool has_helpers) {
  for (const oracle::Instruction& instruction : module.instructions()) {
    if (instruction.op == OpTypeImage && instruction[1] == Word(spv::Dim::SubpassData))
      Unsupported("an input attachment, on a device that runs only compute shaders");
    if (instruction.op == OpDecorate && instruction[1] == Word(spv::Decoration::PerVertexKHR))
      Unsupported("an input for each vertex, on a device that runs only compute shaders");
  }
  bool writes = false;
  bool demotes = false;
  for (const oracle::FunctionBody& function : module.functions()) {
    for (const oracle::Instruction& instruction : function.instructions) {
      writes = writes || WritesSharedMemory(module, instruction);
      demotes = demotes || instruction.op == OpDemoteToHelperInvocation;
      const bool ends = instruction.op == OpKill || instruction.op == OpTerminateInvocation;
      if (ends && &function != &module.functions().back())
        Unsupported("a discard in a called function, on a device that runs only compute shaders");
    }
  }
  if (writes && (demotes || (has_helpers && NeedsQuads(module))))
    Unsupported("helper invocations in a shader that writes memory, on a device that runs only compute shaders");
  return writes ? Helpers::kSkip : Helpers::kRun;
}

// A wrapped module has one entry point, and extensions already.
std::vector<uint32_t> DeclareQuads(std::span<const uint32_t> words) {
  Words declared(words.begin(), words.begin() + kSpirvHeaderWords);
  Emit(declared, OpCapability, {Word(spv::Capability::ComputeDerivativeGroupLinearKHR)});
  bool extended = false;
  for (const auto& [op, operands] : SplitInstructions(words)) {
    if (op == OpExtension && !std::exchange(extended, true))
      Emit(declared, OpExtension, StringWords("SPV_NV_compute_shader_derivatives"));
    Emit(declared, op, {operands.begin(), operands.end()});
    if (op == OpEntryPoint)
      Emit(declared, OpExecutionMode, {operands[1], Word(spv::ExecutionMode::DerivativeGroupLinearKHR)});
  }
  return declared;
}

}  // namespace shrike::validate::vulkan

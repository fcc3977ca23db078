#include "validate/interface/variation.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "validate/interface/workgroup_size.h"

namespace shrike::validate::interface {

using spv::Decoration;
using spv::Op;
using spv::StorageClass;

Variation::Variation(const Module& module) : module_(module) {
  for (uint32_t axis = 0; axis < is_thin_.size(); ++axis) {
    const Dimension dimension = WorkgroupDimension(module, axis);
    is_thin_[axis] = dimension.size == 1 && dimension.spec_ids.empty();
  }
}

bool Variation::IsVaryingInput(const Instruction& variable) const {
  if (variable.As<StorageClass>(0) != StorageClass::Input) return false;
  const std::optional<uint32_t> built_in = module_.Find(variable.result, Decoration::BuiltIn);
  switch (static_cast<spv::BuiltIn>(built_in.value_or(UINT32_MAX))) {
    using enum spv::BuiltIn;
    case WorkgroupId:
    case NumWorkgroups:
    case WorkgroupSize:
    case SubgroupId:
    case NumSubgroups:
    case SubgroupSize:
    case DrawIndex:
    case BaseVertex:
    case BaseInstance:
    case DeviceIndex:
    case PatchVertices:
      return false;
    default:
      return true;
  }
}

// Whether it is a component of an invocation's id that all of a workgroup share. `vector` is a variable or its load.
bool Variation::IsFixedAxis(const Instruction& vector, std::optional<uint64_t> axis) const {
  if (!axis || *axis >= is_thin_.size() || !is_thin_[*axis]) return false;
  const Id variable = vector.op == Op::OpLoad ? vector.ids[0] : vector.result;
  const std::optional<uint32_t> built_in = module_.Find(variable, Decoration::BuiltIn);
  return built_in == std::to_underlying(spv::BuiltIn::LocalInvocationId) ||
         built_in == std::to_underlying(spv::BuiltIn::GlobalInvocationId);
}

std::optional<bool> Variation::Of(const Instruction& instruction) const {
  if (std::ranges::all_of(is_thin_, std::identity())) return false;
  switch (instruction.op) {
    using enum Op;
    case OpVariable:
      // All invocations see the same word at the same address of shared memory.
      return IsPrivateMemory(instruction) ? std::nullopt : std::optional(IsVaryingInput(instruction));
    case OpAccessChain:
    case OpInBoundsAccessChain:
    case OpCompositeExtract: {
      if (instruction.operands.size() != 2) return std::nullopt;
      const auto axis = instruction.op == OpCompositeExtract ? instruction.operands[1] : module_.ValueOf(instruction.ids[1]);
      return IsFixedAxis(module_[instruction.ids[0]], axis) ? std::optional(false) : std::nullopt;
    }
    case OpGroupNonUniformAll:
    case OpGroupNonUniformAny:
    case OpGroupNonUniformAllEqual:
    case OpGroupNonUniformBallot:
    case OpGroupNonUniformBroadcast:
    case OpGroupNonUniformBroadcastFirst:
    case OpSubgroupAllKHR:
    case OpSubgroupAnyKHR:
    case OpSubgroupAllEqualKHR:
    case OpSubgroupBallotKHR:
    case OpSubgroupFirstInvocationKHR:
    case OpSubgroupReadInvocationKHR:
      return false;
    case OpGroupNonUniformElect:
    case OpGroupNonUniformInverseBallot:
    case OpIsHelperInvocationEXT:
      return true;
    default:
      if (instruction.InFamily("OpAtomic") && instruction.op != OpAtomicLoad) return true;
      // Reductions and scans are those whose operand after the scope is a literal.
      if (instruction.InFamily("OpGroupNonUniform") && instruction.ids.size() < instruction.operands.size()) {
        return instruction.As<spv::GroupOperation>(1) != spv::GroupOperation::Reduce;
      }
      return std::nullopt;
  }
}

}  // namespace shrike::validate::interface

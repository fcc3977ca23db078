#include "oracle/reference/ordering.h"

#include <utility>

namespace shrike::oracle::reference {
namespace {

template <typename Mask>
bool HasBit(uint64_t mask, Mask bit) {
  return (mask & std::to_underlying(bit)) != 0;
}

}  // namespace

MemoryModel::MemoryModel(const SpirvModule& module) : module_(module) {
  using enum spv::Op;
  for (const Instruction& instruction : module.instructions()) {
    if (instruction.op == OpMemoryModel) vulkan_ = instruction[1] == std::to_underlying(spv::MemoryModel::Vulkan);
    if (instruction.op != OpControlBarrier && instruction.op != OpMemoryBarrier) continue;
    const uint64_t semantics =
        module.ScalarConstant(instruction[instruction.op == OpMemoryBarrier ? 1 : 2]).value_or(0);
    makes_available_ |= HasBit(semantics, spv::MemorySemanticsMask::MakeAvailable);
    makes_visible_ |= HasBit(semantics, spv::MemorySemanticsMask::MakeVisible);
  }
}

bool MemoryModel::IsCoherent(const GlobalVariable& variable) const {
  const SpirvType& block = variable.type->Scalar();
  for (const spv::Decoration decoration : {spv::Decoration::Coherent, spv::Decoration::Volatile}) {
    if (module_.Decoration(variable.id, decoration)) return true;
    for (uint32_t member = 0; member < block.members.size(); ++member) {
      if (module_.MemberDecoration(block.id, member, decoration)) return true;
    }
  }
  return false;
}

Ordering MemoryModel::Of(const GlobalVariable* variable, bool non_private, bool published, bool writes) const {
  if (vulkan_) {
    if (!non_private) return {.follows = false, .precedes = false, .may_coincide = false};
    published |= writes ? makes_available_ : makes_visible_;
  } else {
    published = variable == nullptr || variable->home == GlobalVariable::Home::kWorkgroup || IsCoherent(*variable);
  }
  // A write that follows a read needs neither availability nor visibility.
  return {.follows = writes || published, .precedes = !writes || published, .may_coincide = false};
}

Ordering MemoryModel::OfPointer(spv::StorageClass storage, const GlobalVariable* variable, uint32_t mask,
                                bool writes) const {
  using enum spv::MemoryAccessMask;
  // Neither outputs nor a task's payload can be marked.
  if (storage == spv::StorageClass::Output || storage == spv::StorageClass::TaskPayloadWorkgroupEXT) return {};
  return Of(variable, HasBit(mask, NonPrivatePointer), HasBit(mask, writes ? MakePointerAvailable : MakePointerVisible),
            writes);
}

Ordering MemoryModel::OfTexel(const GlobalVariable* variable, uint32_t mask, bool writes) const {
  using enum spv::ImageOperandsMask;
  return Of(variable, HasBit(mask, NonPrivateTexel), HasBit(mask, writes ? MakeTexelAvailable : MakeTexelVisible),
            writes);
}

}  // namespace shrike::oracle::reference

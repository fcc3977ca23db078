// Buffers, images and samplers, which are known by their set and binding.
#include <algorithm>
#include <bit>
#include <functional>
#include <map>
#include <ranges>
#include <set>
#include <utility>

#include "runtime/device/opcodes.h"
#include "validate/interface/critical_section.h"
#include "validate/interface/fingerprint.h"
#include "validate/interface/rules.h"

namespace shrike::validate::interface {
namespace {

using spv::Capability;
using spv::Decoration;

using Binding = std::pair<uint32_t, uint32_t>;

std::optional<Binding> BindingOf(const Module& module, const Instruction& variable) {
  const std::optional<uint32_t> binding = module.Find(variable.result, Decoration::Binding);
  if (!binding) return std::nullopt;
  return Binding(module.Find(variable.result, Decoration::DescriptorSet).value_or(0), *binding);
}

std::multimap<Binding, const Instruction*> ListResources(const Module& module) {
  std::multimap<Binding, const Instruction*> resources;
  for (const Instruction& variable : module.declarations()) {
    if (variable.op != spv::Op::OpVariable) continue;
    if (const std::optional<Binding> binding = BindingOf(module, variable)) resources.emplace(*binding, &variable);
  }
  return resources;
}

std::string DescribeResource(const Module& module, const Instruction& variable) {
  const auto [set, binding] = *BindingOf(module, variable);
  return fmt::format("{} at set {} binding {}", module.Describe(variable), set, binding);
}

// The type of a descriptor, named by the capability to index an array of them freely. Samplers go with sampled images,
// since one combined descriptor serves both.
Capability DescriptorType(const Module& module, const Instruction& variable) {
  using enum Capability;
  const Instruction* type = &module.WithoutArrays(module.Pointee(variable));
  if (type->op == spv::Op::OpTypeStruct) {
    const bool is_uniform = variable.As<spv::StorageClass>(0) == spv::StorageClass::Uniform &&
                            !module.Has(type->result, Decoration::BufferBlock);
    return is_uniform ? UniformBufferArrayNonUniformIndexing : StorageBufferArrayNonUniformIndexing;
  }
  if (type->op == spv::Op::OpTypeSampledImage) type = &module[type->operands[0]];
  if (type->op != spv::Op::OpTypeImage) return SampledImageArrayNonUniformIndexing;
  const bool is_storage = type->operands[5] == 2;
  switch (type->As<spv::Dim>(1)) {
    case spv::Dim::SubpassData:
      return InputAttachmentArrayNonUniformIndexing;
    case spv::Dim::Buffer:
      return is_storage ? StorageTexelBufferArrayNonUniformIndexing : UniformTexelBufferArrayNonUniformIndexing;
    default:
      return is_storage ? StorageImageArrayNonUniformIndexing : SampledImageArrayNonUniformIndexing;
  }
}

Change CompareBindings(Side& before, Side& after, const InterfaceOptions& options) {
  const auto old_resources = ListResources(before);
  for (const auto& [binding, variable] : ListResources(after)) {
    const char* cause = "Binding changed";
    for (auto [old, end] = old_resources.equal_range(binding); old != end && cause != nullptr; ++old) {
      if (DescriptorType(before, *old->second) != DescriptorType(after, *variable)) {
        cause = "descriptor type changed";
        continue;
      }
      const bool same_attachment = before.Find(old->second->result, Decoration::InputAttachmentIndex) ==
                                   after.Find(variable->result, Decoration::InputAttachmentIndex);
      cause = same_attachment || options.ignores_pipeline ? nullptr : "InputAttachmentIndex changed";
    }
    if (cause != nullptr && after.flow().Uses(*variable)) {
      return InterfaceChange{cause, fmt::format("{} on {}", cause, DescribeResource(after, *variable))};
    }
  }
  return std::nullopt;
}

// An access to one resource.
struct Use {
  const Access* access = nullptr;
  const Place* place = nullptr;
};

using UsesByBinding = std::map<Binding, std::vector<Use>>;

UsesByBinding ListUses(Side& side) {
  UsesByBinding uses;
  for (const Access& access : side.flow().accesses()) {
    for (const Place& place : access.places) {
      if (const auto binding = BindingOf(side, *place.variable)) uses[*binding].push_back({&access, &place});
    }
  }
  return uses;
}

// Whether some access goes through a pointer that may lead into any storage buffer.
bool HasStrayBufferAccess(Side& side) {
  return std::ranges::any_of(side.flow().accesses(), [&](const Access& access) {
    const Instruction& type = side.TypeOf(access.operand);
    return access.strays && (type.op == spv::Op::OpTypePointer || type.op == spv::Op::OpTypeUntypedPointerKHR) &&
           type.As<spv::StorageClass>(0) == spv::StorageClass::StorageBuffer;
  });
}

InterfaceChange DescribeLoss(const Module& module, const Use& use, std::string_view what) {
  return {fmt::format("{} lost", what),
          fmt::format("{} accesses {} without {}", module.Describe(*use.access->instruction),
                      DescribeResource(module, *use.place->variable), what)};
}

// The index that picks a descriptor of an array, unless it is constant.
std::optional<Id> DynamicIndex(const Module& module, const Place& place) {
  const Instruction& type = module.Pointee(*place.variable);
  const auto is_array = [&](const Instruction& candidate) { return &module.WithoutArrays(candidate) != &candidate; };
  if (place.indices.empty() || !is_array(type) || !is_array(*place.type)) return std::nullopt;
  if (type.op == spv::Op::OpTypeArray && module.ValueOf(type.operands[1]) == 1) return std::nullopt;
  return module.ValueOf(place.indices[0]) ? std::nullopt : std::optional(place.indices[0]);
}

// Where the first module indexes a binding without NonUniform, it promises that this index is uniform after all, and
// the second may rely on that. So a binding that has such accesses is judged index by index.
Change CompareNonUniform(Side& before, Side& after) {
  if (!before.Mentions(Decoration::NonUniform) || HasStrayBufferAccess(before)) return std::nullopt;
  const Fingerprints old_prints(before, before.flow());
  const Fingerprints new_prints(after, after.flow());
  UsesByBinding old_uses = ListUses(before);
  for (const auto& [binding, uses] : ListUses(after)) {
    std::set<uint64_t> decorated;
    std::set<uint64_t> bare;
    for (const Use& use : old_uses[binding]) {
      const std::optional<Id> index = DynamicIndex(before, *use.place);
      if (!index) continue;
      if (!before.Has(use.access->operand, Decoration::NonUniform)) {
        bare.insert(old_prints[*index]);
      } else if (before.flow().Varies(*index)) {
        decorated.insert(old_prints[*index]);
      }
    }
    for (const Use& use : uses) {
      const std::optional<Id> index = DynamicIndex(after, *use.place);
      if (decorated.empty() || !index || !after.flow().Varies(*index)) continue;
      if (!after.flow().IsLive(*use.access->instruction)) continue;
      if (!bare.empty() && (!decorated.contains(new_prints[*index]) || bare.contains(new_prints[*index]))) continue;
      if (!after.Has(use.access->operand, Decoration::NonUniform)) return DescribeLoss(after, use, "NonUniform");
      const Capability capability = DescriptorType(after, *use.place->variable);
      if (before.Declares(capability) && !after.Declares(capability)) {
        return DescribeLoss(after, use, spv::CapabilityToString(capability));
      }
    }
  }
  return std::nullopt;
}

// The mask of a load, store, copy or texel access, or 0.
uint32_t OperandMask(const Access& access) {
  const Instruction& instruction = *access.instruction;
  size_t position = MemoryOperandsAt(instruction.op).value_or(instruction.op == spv::Op::OpImageWrite ? 3 : 2);
  // A copy may have a second mask for its source. Each of these bits takes one operand after the first mask.
  if (instruction.op == spv::Op::OpCopyMemory && !access.writes && instruction.operands.size() > position) {
    using enum spv::MemoryAccessMask;
    const uint32_t with_operands = std::to_underlying(Aligned | MakePointerAvailable | MakePointerVisible);
    const size_t second = position + 1 + std::popcount(instruction.operands[position] & with_operands);
    if (second < instruction.operands.size()) position = second;
  }
  return position < instruction.operands.size() ? instruction.operands[position] : 0;
}

// Whether the access is Volatile or Coherent, by a decoration or by the operands that replace it under the Vulkan
// memory model, where a barrier may make any non-private access available. An atomic is always coherent, and so is what
// is volatile.
bool IsQualified(const Module& module, const Use& use, Decoration quality) {
  const Instruction& variable = *use.place->variable;
  const Instruction& block = module.WithoutArrays(*use.place->type);
  const Instruction& instruction = *use.access->instruction;
  if (quality == Decoration::Coherent && IsQualified(module, use, Decoration::Volatile)) return true;
  if (module.Has(variable.result, quality) || IsAtomic(instruction.op)) return true;
  for (uint32_t i = 0; block.op == spv::Op::OpTypeStruct && i < block.operands.size(); ++i) {
    if (use.place->member.value_or(i) == i && module.Has(block.result, quality, i)) return true;
  }
  if (instruction.op == spv::Op::OpExtInst) return false;
  const uint32_t mask = OperandMask(*use.access);
  if (instruction.InFamily("OpImage")) {
    using enum spv::ImageOperandsMask;
    if (block.op != spv::Op::OpTypeImage || block.operands[5] != 2) return false;
    return mask & std::to_underlying(quality == Decoration::Volatile ? VolatileTexel : NonPrivateTexel);
  }
  using enum spv::MemoryAccessMask;
  return mask & std::to_underlying(quality == Decoration::Volatile ? Volatile : NonPrivatePointer);
}

// Where the member lies, in a block that has others beside it. Members of another type need not match the block's own.
std::optional<uint32_t> MemberOffset(const Module& module, const Place& place) {
  const Instruction& block = module.WithoutArrays(*place.type);
  if (!place.member || block.operands.size() < 2 || place.type != &module.Pointee(*place.variable)) return std::nullopt;
  return module.Find(block.result, Decoration::Offset, place.member);
}

// The place, or each of its members if it is a whole block.
std::vector<Place> SplitIntoMembers(const Module& module, const Place& place) {
  const Instruction& block = module.WithoutArrays(*place.type);
  if (place.member || block.op != spv::Op::OpTypeStruct) return {place};
  std::vector<Place> members(block.operands.size(), place);
  for (uint32_t i = 0; i < members.size(); ++i) members[i].member = i;
  return members;
}

// An access lacks the quality, though all reads, or all writes, of that memory had it.
Change CompareQuality(Side& before, Side& after, Decoration quality) {
  UsesByBinding old_uses = ListUses(before);
  for (const auto& [binding, uses] : ListUses(after)) {
    // By whether they write and by their member's offset: whether all the accesses were qualified.
    std::map<std::pair<bool, std::optional<uint32_t>>, bool> qualified;
    for (const Use& use : old_uses[binding]) {
      if (IsAtomic(use.access->instruction->op)) continue;
      for (const Place& member : SplitIntoMembers(before, *use.place)) {
        qualified.try_emplace({use.access->writes, MemberOffset(before, member)}, true).first->second &=
            IsQualified(before, {use.access, &member}, quality);
      }
    }
    for (const Use& use : uses) {
      if (IsQualified(after, use, quality) || !after.flow().IsLive(*use.access->instruction)) continue;
      const std::optional<uint32_t> offset = MemberOffset(after, *use.place);
      auto same = qualified | std::views::filter([&](const auto& entry) {
                    const auto& [writes, old_offset] = entry.first;
                    return writes == use.access->writes && (!offset || !old_offset || offset == old_offset);
                  }) |
                  std::views::values;
      if (!same.empty() && std::ranges::all_of(same, std::identity())) {
        return DescribeLoss(after, use, spv::DecorationToString(quality));
      }
    }
  }
  return std::nullopt;
}

bool MayQualifyAccesses(const Module& module) {
  const auto has_volatile_operand = [](const Instruction& instruction) {
    return (instruction.op == spv::Op::OpLoad || instruction.op == spv::Op::OpStore) &&
           (OperandMask({.instruction = &instruction}) & std::to_underlying(spv::MemoryAccessMask::Volatile)) != 0;
  };
  return module.Mentions(Decoration::Coherent) || module.Mentions(Decoration::Volatile) ||
         module.Declares(Capability::VulkanMemoryModel) ||
         std::ranges::any_of(module.instructions(), has_volatile_operand);
}

// The fragments of a case never share a pixel, so no run shows that an access has left the critical section.
Change CompareCriticalSections(Side& before, Side& after) {
  const std::vector<Section> old_sections = FindSections(before, before.flow().steps());
  const std::vector<Section> new_sections = FindSections(after, after.flow().steps());
  UsesByBinding old_uses = ListUses(before);
  for (const auto& [binding, uses] : ListUses(after)) {
    for (const Use& use : uses) {
      const Instruction& instruction = *use.access->instruction;
      if (new_sections[after.IndexOf(instruction)] != Section::kOutside || !after.flow().IsLive(instruction)) continue;
      const std::optional<uint32_t> offset = MemberOffset(after, *use.place);
      bool was_written = false;
      bool was_outside = false;
      for (const Use& old : old_uses[binding]) {
        if (offset && MemberOffset(before, *old.place).value_or(*offset) != *offset) continue;
        was_written |= old.access->writes;
        was_outside |= (old.access->writes || !use.access->writes) &&
                       old_sections[before.IndexOf(*old.access->instruction)] != Section::kInside;
      }
      if (was_written && !was_outside) return DescribeLoss(after, use, "interlock");
    }
  }
  return std::nullopt;
}

// Two variables that were both Aliased are not, and the shader writes through one and uses the other.
Change CompareAliasing(Side& before, Side& after) {
  if (!before.Mentions(Decoration::Aliased)) return std::nullopt;
  const UsesByBinding old_uses = ListUses(before);
  std::map<const Instruction*, bool> written;
  for (const auto& [binding, uses] : ListUses(after)) {
    const auto was_aliased = [&](const Use& use) {
      return before.Has(use.place->variable->result, Decoration::Aliased);
    };
    if (!old_uses.contains(binding) || !std::ranges::all_of(old_uses.at(binding), was_aliased)) continue;
    for (const Use& use : uses) {
      if (after.flow().IsLive(*use.access->instruction)) written[use.place->variable] |= use.access->writes;
    }
  }
  for (const auto& [variable, is_written] : written) {
    if (after.Has(variable->result, Decoration::Aliased)) continue;
    for (const auto& [other, other_is_written] : written) {
      // The runs show whether two variables at one binding reach the same word.
      if (BindingOf(after, *other) == BindingOf(after, *variable) || (!is_written && !other_is_written)) continue;
      return InterfaceChange{"Aliased lost",
                             fmt::format("{} may no longer share memory with {}", DescribeResource(after, *variable),
                                         DescribeResource(after, *other))};
    }
  }
  return std::nullopt;
}

}  // namespace

Change CompareResources(Side& before, Side& after, const InterfaceOptions& options) {
  if (Change change = CompareBindings(before, after, options)) return change;
  if (Change change = CompareNonUniform(before, after)) return change;
  const auto begins = [](const Instruction& instruction) {
    return instruction.op == spv::Op::OpBeginInvocationInterlockEXT;
  };
  if (before.program().stage == Stage::kFragment && std::ranges::any_of(before.instructions(), begins) &&
      !HasStrayBufferAccess(before)) {
    if (Change change = CompareCriticalSections(before, after)) return change;
  }
  if (MayQualifyAccesses(before) && !HasStrayBufferAccess(before)) {
    if (Change change = CompareQuality(before, after, Decoration::Volatile)) return change;
    // Without an atomic, only a workgroup's own invocations can hand data over, and the runs show whether they still
    // do.
    const auto is_atomic = [](const Instruction& instruction) { return IsAtomic(instruction.op); };
    if (std::ranges::any_of(before.instructions(), is_atomic)) {
      if (Change change = CompareQuality(before, after, Decoration::Coherent)) return change;
    }
  }
  return options.through_text ? std::nullopt : CompareAliasing(before, after);
}

}  // namespace shrike::validate::interface

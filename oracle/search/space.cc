#include "oracle/search/space.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "oracle/inputs/reflect.h"
#include "oracle/spirv/constant.h"
#include "oracle/value/bits.h"

namespace shrike::oracle::search {
namespace {

// Vulkan's least maxComputeSharedMemorySize, maxComputeWorkGroupInvocations and depth of a workgroup.
constexpr uint32_t kPortableWorkgroupBytes = 16 << 10;
constexpr uint32_t kPortableInvocations = 128;
constexpr uint32_t kPortableDepth = 64;
constexpr uint32_t kPortableDescriptors = 16;
// The scalars in a private array or a uniform block.
constexpr uint64_t kModestScalars = 1024;
constexpr size_t kMostSeededCasesKept = 24;
constexpr size_t kMostSizesRaisedAlone = 16;

// The largest of each thing that a specialization can grow.
struct Needs {
  uint64_t invocations = 1;
  uint64_t scalars = 0;
  uint64_t descriptors = 0;
  bool has_undefined_constant = false;
};

Needs NeedsOf(const SpirvModule& module) {
  Needs needs;
  for (const uint32_t side : module.workgroup_size()) needs.invocations *= side;
  for (const GlobalVariable& variable : module.variables())
    needs.descriptors = std::max<uint64_t>(needs.descriptors, variable.array_length);
  for (const Instruction& instruction : module.instructions()) {
    if (instruction.op == spv::Op::OpVariable && spv::StorageClass{instruction[0]} != spv::StorageClass::Workgroup)
      needs.scalars = std::max(needs.scalars, module.Type(instruction.type).element->scalars);
    const Constant* constant =
        instruction.op == spv::Op::OpSpecConstantOp ? module.FindConstant(instruction.result) : nullptr;
    needs.has_undefined_constant |= constant != nullptr && std::ranges::any_of(constant->scalars, &Value::undefined);
  }
  return needs;
}

// What to try where the defaults give no program: raising all the least sizes together, and then one size at a time.
std::vector<Specialization> StartingChanges(std::span<const SpecConstant> constants) {
  auto sizes = constants | std::views::filter([](const SpecConstant& one) { return one.sizes_array || one.axis; });
  std::vector<Specialization> changes;
  for (const uint64_t least : {0, 1}) {
    for (const uint64_t value : {1, 4, 32, 128}) {
      Specialization& change = changes.emplace_back();
      for (const SpecConstant& size : sizes) {
        if (size.initial <= least) change[size.id] = value;
      }
    }
  }
  for (const uint64_t factor : {2, 8, 32}) {
    for (const SpecConstant& size : sizes | std::views::take(kMostSizesRaisedAlone)) {
      if (!size.delicate) changes.push_back({{size.id, size.initial * factor & WidthMask(size.type.width)}});
    }
  }
  return changes;
}

}  // namespace

Space::Space(SpirvProgram program, const Steering& steering, uint64_t seed)
    : program_(std::move(program)),
      steering_(steering),
      seed_(seed),
      constants_(ListSpecConstants(program_.words)),
      pinned_(PinSpecialization(steering, constants_)),
      module_(ParseAnyhow()),
      interface_(Unwrap(Reflect(module_))),
      push_pins_(PinPushConstants(steering, module_)),
      inputs_(ListInputs(interface_, constants_)) {
  CheckPinnedResources(steering, module_);
  for (Input& input : inputs_) {
    input.pinned |= IsPinned(input);
    const auto given = program_.specialization.find(input.constant.id);
    // A plan that leaves the constant alone gets the program's value.
    if (input.kind == Input::Kind::kConstant && given != program_.specialization.end())
      input.constant.initial = given->second;
  }
}

// A length or a size may default to 0, or to a quotient that is 0, for the application to set.
SpirvModule Space::ParseAnyhow() {
  pinned_.insert(program_.specialization.begin(), program_.specialization.end());
  program_.specialization = pinned_;
  Result<SpirvModule> module = SpirvModule::Parse(program_);
  if (module) return *std::move(module);
  for (const Specialization& change : StartingChanges(constants_)) {
    SpirvProgram other = program_;
    other.specialization.insert(change.begin(), change.end());
    if (other.specialization == pinned_) continue;
    if (Result<SpirvModule> parsed = SpirvModule::Parse(other)) {
      program_ = std::move(other);
      return *std::move(parsed);
    }
  }
  return Unwrap(std::move(module));
}

bool Space::IsPinned(const Input& input) const {
  if (input.kind == Input::Kind::kAxis) return steering_.workgroups.has_value();
  if (input.kind == Input::Kind::kConstant) return pinned_.contains(input.constant.id);
  if (input.home.kind == Home::Kind::kBinding) return steering_.buffers.contains({input.home.set, input.home.binding});
  return input.home == Home{Home::Kind::kPushConstants} && !input.is_column() &&
         std::ranges::any_of(push_pins_, [&](const PushPin& pin) { return input.Overlaps(pin.offset, pin.bytes); });
}

bool Space::IsWithinLimits(const SpirvModule& specialized) const {
  const Needs own = NeedsOf(module_);
  const Needs needs = NeedsOf(specialized);
  return needs.invocations <= std::max<uint64_t>(own.invocations, kPortableInvocations) &&
         needs.scalars <= std::max(own.scalars, kModestScalars) &&
         needs.descriptors <= std::max<uint64_t>(own.descriptors, kPortableDescriptors) &&
         (own.has_undefined_constant || !needs.has_undefined_constant) &&
         specialized.workgroup_size()[2] <= std::max(module_.workgroup_size()[2], kPortableDepth) &&
         specialized.workgroup_bytes() <= std::max(module_.workgroup_bytes(), kPortableWorkgroupBytes);
}

Result<Case> Space::MakeCase(const Plan& plan, const Interface& interface, uint64_t& work) {
  LaunchWishes wishes = plan.Wishes();
  if (steering_.workgroups) wishes.workgroups = steering_.workgroups;
  if (seeded_.size() == kMostSeededCasesKept) seeded_.clear();
  const auto [entry, is_new] = seeded_.try_emplace({SpecializationOf(plan), plan.style, plan.seed, wishes});
  if (is_new) entry->second = oracle::MakeCase(interface, 8 * seed_ + plan.seed, plan.style, wishes);
  Result<Case> launch = entry->second;
  if (!launch) return launch;
  for (const Bytes& memory : launch->contents) work += is_new ? memory.size() : 0;

  plan.Apply(inputs_, *launch);
  for (const PushPin& pin : push_pins_)
    StoreBits(launch->contents[*launch->push_constants], pin.offset, pin.bytes, pin.bits);
  for (Descriptor& descriptor : launch->descriptors) {
    const auto given = steering_.buffers.find({descriptor.set, descriptor.binding});
    if (given == steering_.buffers.end()) continue;
    Bytes& memory = launch->contents[*descriptor.memory] = given->second;
    memory.resize((memory.size() + 3) / 4 * 4);
    descriptor.offset = 0;
    descriptor.size = memory.size();
  }
  return launch;
}

}  // namespace shrike::oracle::search

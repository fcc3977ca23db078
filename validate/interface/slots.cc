#include "validate/interface/slots.h"

#include <fmt/format.h>

#include <algorithm>

namespace shrike::validate::interface {
namespace {

using spv::Decoration;

// Walks one variable's type, as Vulkan's "Location and Component Assignment" does.
class SlotLister {
 public:
  SlotLister(const Module& module, Slots& slots) : module_(module), slots_(slots) {}

  void AddVariable(const Instruction& variable) {
    Slot slot = {.variable = &variable};
    Apply(variable.result, std::nullopt, slot);
    const Instruction* type = &module_.Pointee(variable);
    if (type->op == spv::Op::OpTypeArray && IsPerVertex(variable)) type = &module_[type->operands[0]];
    Add(*type, slot);
  }

 private:
  bool IsPerVertex(const Instruction& variable) const {
    const Id block = module_.WithoutArrays(module_.Pointee(variable)).result;
    if (module_.Has(variable.result, Decoration::PerVertexKHR)) return true;
    if (module_.Has(variable.result, Decoration::Patch) || module_.Has(block, Decoration::Patch, 0)) return false;
    const Stage stage = module_.program().stage;
    if (stage == Stage::kMesh) return variable.As<spv::StorageClass>(0) == spv::StorageClass::Output;
    return stage == Stage::kTessControl || (variable.As<spv::StorageClass>(0) == spv::StorageClass::Input &&
                                            (stage == Stage::kTessEval || stage == Stage::kGeometry));
  }

  void Apply(Id id, std::optional<uint32_t> member, Slot& slot) {
    const auto find = [&](Decoration decoration) { return module_.Find(id, decoration, member); };
    slot.flat |= find(Decoration::Flat).has_value();
    slot.no_perspective |= find(Decoration::NoPerspective).has_value();
    slot.centroid |= find(Decoration::Centroid).has_value();
    slot.sample |= find(Decoration::Sample).has_value();
    slot.patch |= find(Decoration::Patch).has_value();
    slot.per_primitive |= find(Decoration::PerPrimitiveEXT).has_value();
    slot.per_vertex |= find(Decoration::PerVertexKHR).has_value();
    slot.invariant |= find(Decoration::Invariant).has_value();
    slot.stream = find(Decoration::Stream).value_or(slot.stream);
    next_.built_in = find(Decoration::BuiltIn).transform([](uint32_t word) { return static_cast<spv::BuiltIn>(word); });
    next_.location = find(Decoration::Location).value_or(next_.location);
    next_.component = find(Decoration::Component).value_or(0);
    next_.index = find(Decoration::Index).value_or(next_.index);
    capture_.buffer = find(Decoration::XfbBuffer).value_or(capture_.buffer);
    capture_.stride = find(Decoration::XfbStride).value_or(capture_.stride);
    capture_.offset = find(Decoration::Offset).value_or(capture_.offset);
    if (find(Decoration::Offset) && module_.FindMode(spv::ExecutionMode::Xfb) != nullptr) slot.capture.emplace();
  }

  void Add(const Instruction& type, Slot slot) {
    if (next_.built_in) {
      if (slot.capture) slot.capture = capture_;
      slots_.emplace(SlotKey{.built_in = next_.built_in}, slot);
      return;
    }
    switch (type.op) {
      using enum spv::Op;
      case OpTypeStruct:
        return AddMembers(type, slot);
      case OpTypeArray:
        return AddElements(module_[type.operands[0]], module_.ValueOf(type.operands[1]).value_or(1), slot);
      case OpTypeMatrix:
        return AddElements(module_[type.operands[0]], type.operands[1], slot);
      case OpTypeVector:
        return AddScalars(module_[type.operands[0]], type.operands[1], slot);
      default:
        return AddScalars(type, 1, slot);
    }
  }

  void AddMembers(const Instruction& type, const Slot& outer) {
    for (uint32_t i = 0; i < type.operands.size(); ++i) {
      Slot slot = outer;
      slot.member = outer.member.value_or(i);
      Apply(type.result, i, slot);
      Add(module_[type.operands[i]], slot);
    }
    // Each element of an array of blocks is captured in the next buffer.
    if (module_.Has(type.result, Decoration::Block)) ++capture_.buffer;
  }

  void AddElements(const Instruction& element, uint64_t count, const Slot& slot) {
    for (uint64_t i = 0; i < count && next_.location < kMaxLocations; ++i) {
      const uint32_t first = next_.location;
      Add(element, slot);
      if (next_.location <= first) return;
    }
  }

  void AddScalars(const Instruction& scalar, uint32_t count, Slot slot) {
    const bool has_width = scalar.op == spv::Op::OpTypeInt || scalar.op == spv::Op::OpTypeFloat;
    const uint32_t bytes = has_width ? scalar.operands[0] / 8 : 8;
    slot.scalar_type = &scalar;
    SlotKey key = next_;
    for (uint32_t i = 0; i < count; ++i) {
      if (key.component >= 4) key = {.location = key.location + 1, .index = key.index};
      if (slot.capture) {
        capture_.offset = (capture_.offset + bytes - 1) / bytes * bytes;
        slot.capture = capture_;
        capture_.offset += bytes;
      }
      slots_.emplace(key, slot);
      key.component += std::max(bytes / 4, 1u);
    }
    next_.location = key.location + 1;
  }

  const Module& module_;
  Slots& slots_;
  SlotKey next_;
  Capture capture_;
};

}  // namespace

std::string SlotKey::Describe() const {
  if (built_in) return spv::BuiltInToString(*built_in);
  return fmt::format("location {} component {}{}", location, component, index != 0 ? " index 1" : "");
}

Slots ListSlots(const Module& module, spv::StorageClass storage) {
  Slots slots;
  for (const Id id : module.entry_point().ids.subspan(1)) {
    if (module[id].As<spv::StorageClass>(0) == storage) SlotLister(module, slots).AddVariable(module[id]);
  }
  return slots;
}

}  // namespace shrike::validate::interface

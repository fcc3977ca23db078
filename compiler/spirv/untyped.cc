// A pointer here carries its pointee, so an untyped one differs only in that its next user may take it for another
// type. At the start of a buffer or of the push constants, it then becomes a pointer to another variable over the same
// bytes. Anywhere else it becomes an address. A heap is an array of descriptors in kDeviceSet, with a variable for each
// type that is read from it.
#include "compiler/spirv/untyped.h"

#include <functional>

#include "compiler/ir/query.h"
#include "compiler/spirv/pointer.h"
#include "compiler/spirv/variables.h"
#include "runtime/base/error.h"
#include "runtime/device/opcodes.h"

namespace shrike::spirv {
namespace {

using spv::Decoration;
using spv::StorageClass;

// `key` tells apart the variables that `make` makes over the same thing.
const Variable& SharedView(Context& context, Context::ViewKey key, const std::function<Variable()>& make) {
  const Variable*& view = context.views[key];
  if (view == nullptr) view = &context.Keep(make());
  return *view;
}

Pointer AsOtherVariable(Context& context, Pointer pointer, const Type& type) {
  const Variable& variable = *pointer.variable;
  pointer.pointee = &type;
  pointer.variable = &SharedView(context, {variable.var.index, type.id}, [&] {
    ir::Variable twin = context.shader[variable.var];
    twin.type = context.layouts.Lower(type, Layout::kExplicit);
    if (twin.mode == ir::Mode::kPush) CheckVariableSize(context.shader[twin.type]);
    Variable view = variable;
    view.var = context.shader.variables.Add(std::move(twin));
    return view;
  });
  return pointer;
}

uint32_t InDescriptors(Context& context, const DecorationSet& decorations, Decoration literal, Decoration by_id) {
  const std::optional<Id> constant = decorations.Find(by_id);
  const std::optional<uint32_t> bytes = constant ? context.ConstantWord(*constant) : decorations.Find(literal);
  if (!bytes || *bytes % kHeapDescriptorBytes != 0)
    Unsupported("a place in a heap that is no multiple of a descriptor's {} bytes", kHeapDescriptorBytes);
  return *bytes / kHeapDescriptorBytes;
}

}  // namespace

Pointer GetPointerTo(Context& context, Id id, const Type& type) {
  Pointer pointer = GetPointer(context, id);
  if (!context.Get(id).type->is_untyped()) return pointer;
  if (pointer.heap) {
    pointer.pointee = &type;
    return type.is_opaque() ? DescriptorInHeap(context, pointer, StorageClass::UniformConstant, type) : pointer;
  }
  if (!HasDeref(pointer) || pointer.storage == StorageClass::UniformConstant) {
    CheckForm(*pointer.pointee, type);
    return pointer;
  }
  const Layout layout = LayoutOf(context, pointer.storage);
  if (layout != Layout::kExplicit && pointer.pointee->form != type.form)
    Unsupported("an untyped pointer to memory without a layout");
  if (pointer.variable != nullptr && pointer.pointee->id != type.id && pointer.storage != StorageClass::Workgroup &&
      layout == Layout::kExplicit)
    return AsOtherVariable(context, pointer, type);
  if (!pointer.address &&
      ir::PointeeOf(context.shader, DerefOf(context, pointer)).type != context.layouts.Lower(type, layout)) {
    if (pointer.storage == StorageClass::PushConstant)
      Unsupported("a part of the push constants taken for another type");
    pointer = {.storage = pointer.storage, .is_volatile = pointer.is_volatile, .address = AddressOf(context, pointer)};
  }
  pointer.pointee = &type;
  return pointer;
}

Instruction WithoutType(const Instruction& untyped) {
  Instruction typed = untyped;
  typed.opcode = AsTyped(untyped.opcode);
  typed.operands = untyped.From(1);
  return typed;
}

Pointer StepInHeap(Context& context, Pointer pointer, Id index) {
  const Type& type = *pointer.pointee;
  const Alu& alu = context.alu;
  ir::Value distance;
  if (type.kind == Type::Kind::kStruct) {
    const uint32_t member = context.ConstantWord(index);
    if (member >= type.length) Reject("the struct %{} has no member {}", type.id, member);
    distance = alu.Int(InDescriptors(context, context.module.decorations.Of(type.id, member), Decoration::Offset,
                                     Decoration::OffsetIdEXT));
    pointer.pointee = type.members[member];
  } else if (type.kind == Type::Kind::kArray) {
    distance = alu.Imul(
        context.SignedWord(index),
        InDescriptors(context, context.DecorationsOf(type.id), Decoration::ArrayStride, Decoration::ArrayStrideIdEXT));
    pointer.pointee = type.element;
  } else {
    Unsupported("data in a heap that is no descriptor");
  }
  pointer.indices = {pointer.indices.empty() ? distance : alu.Iadd(pointer.indices.front(), distance)};
  return pointer;
}

Pointer DescriptorInHeap(Context& context, const Pointer& place, StorageClass storage, const Type& type) {
  if (!place.heap) Reject("the pointer does not lead into a heap");
  const Variable& variable = SharedView(context, {~(*place.heap << 8 | std::to_underlying(storage)), type.id}, [&] {
    return DeclareDescriptors(context, {.set = kDeviceSet, .binding = *place.heap, .count = 0}, storage, type);
  });
  return {.pointee = &type,
          .storage = storage,
          .variable = &variable,
          .indices = {place.indices.empty() ? context.alu.Int(0) : place.indices.front()}};
}

}  // namespace shrike::spirv

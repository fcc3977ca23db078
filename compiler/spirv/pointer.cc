#include "compiler/spirv/pointer.h"

#include <utility>
#include <vector>

#include "compiler/ir/query.h"
#include "compiler/spirv/built_ins.h"
#include "compiler/spirv/variables.h"
#include "runtime/base/error.h"

namespace shrike::spirv {
namespace {

ir::Mode AddressedMode(spv::StorageClass storage) {
  switch (storage) {
    case spv::StorageClass::Uniform:
    case spv::StorageClass::StorageBuffer:
    case spv::StorageClass::PhysicalStorageBuffer:
      return ir::Mode::kGlobal;
    case spv::StorageClass::Workgroup:
      return ir::Mode::kShared;
    default:
      Reject("a pointer of the storage class {} cannot be chosen at run time", NameOf(storage));
  }
}

ir::Value DerefOfVariable(Context& context, const Variable& variable, std::span<const ir::Value> indices) {
  ir::Value selector;
  if (variable.selects) {
    selector = indices.front();
    indices = indices.subspan(1);
  } else if (HasSelector(context.shader[variable.var].mode)) {
    selector = context.builder.Int(0);
  }
  ir::Value deref = context.builder.DerefVar(variable.var, selector);
  for (const ir::Value index : indices) deref = context.builder.DerefArray(deref, index);
  return deref;
}

// Brings a pointer into the form of a deref, if it has one, so that what follows shares it.
void Settle(Context& context, Pointer& pointer) {
  if (!HasDeref(pointer)) return;
  const ir::Value deref = DerefOf(context, pointer);
  pointer = {
      .pointee = pointer.pointee, .storage = pointer.storage, .is_volatile = pointer.is_volatile, .deref = deref};
}

ir::Access Strengthen(const Pointer& pointer, ir::Access access) {
  return pointer.is_volatile && access == ir::Access::kPlain ? ir::Access::kVolatile : access;
}

ir::Value LoadLeaf(Context& context, const Pointer& pointer, ir::Access access) {
  if (pointer.variable != nullptr && pointer.variable->computed) {
    const ir::Value value = ComputeBuiltIn(context, *pointer.variable->computed);
    return pointer.indices.empty() ? value : context.alu.Extract(value, pointer.indices.front());
  }
  const ir::Value deref = DerefOf(context, pointer);
  if (pointer.storage != spv::StorageClass::UniformConstant) {
    return context.builder.LoadDeref(deref, Strengthen(pointer, access));
  }
  const ir::Value handle = context.builder.LoadDeref(deref);
  return pointer.pointee->kind == Type::Kind::kSampledImage ? context.alu.Vec2(handle, handle) : handle;
}

}  // namespace

const Type& PointeeOf(const Type& pointer_type) {
  if (pointer_type.kind != Type::Kind::kPointer) Reject("%{} is not a pointer type", pointer_type.id);
  if (pointer_type.element == nullptr) Reject("the pointer type %{} is only declared forward", pointer_type.id);
  return *pointer_type.element;
}

Layout LayoutOf(const Context& context, spv::StorageClass storage) {
  switch (storage) {
    case spv::StorageClass::Uniform:
    case spv::StorageClass::StorageBuffer:
    case spv::StorageClass::PhysicalStorageBuffer:
    case spv::StorageClass::PushConstant:
    case spv::StorageClass::ShaderRecordBufferKHR:
      return Layout::kExplicit;
    case spv::StorageClass::Workgroup:
      return context.module.explicit_workgroup_layout ? Layout::kExplicit : Layout::kNatural;
    default:
      return Layout::kNatural;
  }
}

Pointer GetPointer(Context& context, Id id) {
  const Object& object = context.Get(id);
  if (object.kind == Object::Kind::kPointer) return *object.pointer;
  return {.pointee = &PointeeOf(*object.type), .storage = object.type->storage, .address = context.ValueOf(object)};
}

Pointer AddLocal(Context& context, const Type& type, std::string name) {
  const ir::TypeId lowered = context.layouts.Lower(type, Layout::kNatural);
  CheckVariableSize(context.shader[lowered]);
  const Variable& variable = context.Keep({.var = context.builder.AddLocal(lowered, std::move(name))});
  return {.pointee = &type, .storage = spv::StorageClass::Function, .variable = &variable};
}

Pointer StepTo(Context& context, Pointer pointer, uint32_t index) {
  const Type& type = *pointer.pointee;
  if (type.kind != Type::Kind::kStruct) return StepTo(context, std::move(pointer), context.builder.Int(index));
  if (index >= type.length) Reject("the struct %{} has no member {}", type.id, index);

  if (pointer.variable != nullptr && !pointer.variable->members.empty()) {
    pointer.variable = &pointer.variable->members[index];
  } else {
    Settle(context, pointer);
    pointer.deref = context.builder.DerefMember(DerefOf(context, pointer), index);
  }
  pointer.pointee = type.members[index];
  pointer.is_volatile |= IsVolatile(context.module.decorations.Of(type.id, index));
  return pointer;
}

Pointer StepTo(Context& context, Pointer pointer, ir::Value index) {
  const Type& type = *pointer.pointee;
  if (!type.is_vector() && type.kind != Type::Kind::kArray && type.kind != Type::Kind::kMatrix) {
    Reject("the type %{} cannot be indexed", type.id);
  }
  Settle(context, pointer);
  if (pointer.variable != nullptr) {
    pointer.indices.push_back(index);
  } else {
    pointer.deref = context.builder.DerefArray(DerefOf(context, pointer), index);
  }
  pointer.pointee = type.element;
  return pointer;
}

bool HasDeref(const Pointer& pointer) {
  if (pointer.variable == nullptr) return pointer.image == nullptr && !pointer.heap;
  return pointer.variable->var && pointer.indices.size() == pointer.variable->outer_arrays;
}

ir::Value DerefOf(Context& context, const Pointer& pointer) {
  if (!HasDeref(pointer)) Reject("the pointer cannot be used in this way");
  if (pointer.deref) return pointer.deref;
  if (pointer.variable != nullptr) return DerefOfVariable(context, *pointer.variable, pointer.indices);
  const ir::Mode mode = AddressedMode(pointer.storage);
  if (mode == ir::Mode::kShared) context.RequireWorkgroups();
  const ir::TypeId type = context.layouts.Lower(*pointer.pointee, LayoutOf(context, pointer.storage));
  return context.builder.Emit(ir::Op::kDerefCast, ir::kPointer, {pointer.address}, {.type = type, .mode = mode});
}

ir::Value WritableDerefOf(Context& context, const Pointer& pointer) {
  const ir::Value deref = DerefOf(context, pointer);
  const ir::Mode mode = ir::PointeeOf(context.shader, deref).mode;
  if (IsReadOnly(mode) || mode == ir::Mode::kRayQuery ||
      (mode == ir::Mode::kPayload && context.program.stage == Stage::kMesh))
    Reject("{} memory cannot be written", ModeName(mode));
  return deref;
}

ir::Value AddressOf(Context& context, const Pointer& pointer) {
  AddressedMode(pointer.storage);
  if (pointer.address) return pointer.address;
  return context.builder.Emit(ir::Op::kDerefAddress, {64, 1}, {DerefOf(context, pointer)});
}

const Object& Load(Context& context, const Pointer& pointer, ir::Access access) {
  const Type& type = *pointer.pointee;
  if (type.is_leaf()) return context.MakeValue(type, LoadLeaf(context, pointer, access));
  if (!type.is_composite()) Reject("no value can have the type %{}", type.id);
  if (type.unsized) Reject("a runtime array cannot be loaded");
  Pointer whole = pointer;
  Settle(context, whole);
  context.Spend(type.length);
  std::vector<const Object*> parts(type.length);
  for (uint32_t i = 0; i < type.length; ++i) parts[i] = &Load(context, StepTo(context, whole, i), access);
  return context.MakeComposite(type, std::move(parts));
}

void Store(Context& context, const Pointer& pointer, const Object& object, ir::Access access) {
  const Type& type = *pointer.pointee;
  CheckForm(*object.type, type);
  if (type.is_leaf()) {
    const ir::Value value = context.ValueOf(object);
    context.builder.StoreDeref(WritableDerefOf(context, pointer), value, Strengthen(pointer, access));
    return;
  }
  Pointer whole = pointer;
  Settle(context, whole);
  for (uint32_t i = 0; i < type.length; ++i)
    Store(context, StepTo(context, whole, i), context.PartOf(object, i), access);
}

}  // namespace shrike::spirv

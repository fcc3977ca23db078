// A constant initializer becomes the IR variable's bytes where it can, and stores otherwise.
#include "compiler/spirv/initializers.h"

#include <utility>

#include "compiler/ir/walk.h"
#include "compiler/spirv/built_ins.h"
#include "compiler/spirv/families.h"
#include "compiler/spirv/pointer.h"
#include "runtime/base/error.h"

namespace shrike::spirv {
namespace {

using spv::StorageClass;

// Writes a constant at the start of `bytes`, and returns false if the object is not one. Undefined parts stay zero.
bool Encode(Context& context, const Object& object, const ir::Type& type, std::span<uint8_t> bytes) {
  if (object.kind == Object::Kind::kValue || object.kind == Object::Kind::kPointer) return false;
  if (type.is_leaf()) {
    for (uint32_t i = 0; i < type.shape().components; ++i) {
      StoreBits(bytes, i * type.stride, ir::MemoryBytes(type.bits), object.constant[i]);
    }
  }
  for (uint32_t i = 0; i < object.parts.size(); ++i) {
    const ir::Member child = type.child(i);
    if (!Encode(context, context.PartOf(object, i), context.shader[child.type], bytes.subspan(child.offset)))
      return false;
  }
  return true;
}

// Each invocation of a tessellation control shader may write only its own vertex.
void InitializeOwnVertex(Context& context, const Pointer& vertices, const Object& value) {
  const ir::Value vertex = LoadBuiltInInput(context, spv::BuiltIn::InvocationId, {32, 1});
  const Object* own = &context.PartOf(value, 0);
  for (uint32_t i = 1; i < value.parts.size(); ++i) {
    if (value.parts[i] != own) own = &Select(context, context.alu.Ieq(vertex, i), *value.parts[i], *own);
  }
  Store(context, StepTo(context, vertices, vertex), *own);
}

// Returns whether other invocations must wait for its stores.
bool InitializeGlobal(Context& context, const Pointer& pointer, Id initializer) {
  const StorageClass storage = pointer.storage;
  if (storage != StorageClass::Private && storage != StorageClass::Workgroup && storage != StorageClass::Output) {
    Reject("a variable of the storage class {} has an initializer", NameOf(storage));
  }
  if (storage == StorageClass::Output && context.program.stage == Stage::kMesh)
    Unsupported("an initializer of a mesh shader's output");
  const Object& value = context.Get(initializer, *pointer.pointee);
  if (!pointer.variable->selects) return Initialize(context, pointer, value) && storage != StorageClass::Private;
  InitializeOwnVertex(context, pointer, value);
  return true;
}

}  // namespace

bool Initialize(Context& context, const Pointer& pointer, const Object& value) {
  const Variable& variable = *pointer.variable;
  if (value.kind == Object::Kind::kUndefined) return false;
  if (variable.outer_arrays == 0 && !variable.members.empty()) {
    bool stored = false;
    for (uint32_t i = 0; i < variable.members.size(); ++i) {
      stored |= Initialize(context, StepTo(context, pointer, i), context.PartOf(value, i));
    }
    return stored;
  }
  if (HasDeref(pointer)) {
    const ir::Type& type = context.shader[context.shader[variable.var].type];
    context.Spend(type.size / 32);
    if (Bytes bytes(type.size); Encode(context, value, type, bytes)) {
      context.shader[variable.var].initializer = std::move(bytes);
      return false;
    }
  }
  Store(context, pointer, value);
  return true;
}

void InitializeGlobals(Context& context) {
  ir::Shader& shader = context.shader;
  context.function = {};
  context.builder.cursor = StartOf(shader, FirstBlock(shader, shader[shader.entry].body));
  bool must_wait = false;
  // An initializer may be the first use of another global, so the list can grow.
  for (size_t i = 0; i < context.globals.size(); ++i) {  // NOLINT(modernize-loop-convert)
    const auto [declaration, object] = context.globals[i];
    context.Begin(*declaration);
    const uint32_t position = declaration->opcode == spv::Op::OpVariable ? 1 : 2;
    if (declaration->size() > position)
      must_wait |= InitializeGlobal(context, *object->pointer, (*declaration)[position]);
  }
  if (must_wait && shader.info.stage == Stage::kTessControl) {
    context.builder.Emit(ir::Op::kBarrier, ir::kNoResult, {}, {.scope = ir::Scope::kWorkgroup});
  }
}

}  // namespace shrike::spirv

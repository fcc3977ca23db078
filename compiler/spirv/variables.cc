// A variable becomes one IR variable, whose outer array, if it is an array of descriptors, becomes the selector.
// stage_variables.cc has the inputs and outputs.
#include "compiler/spirv/variables.h"

#include <algorithm>
#include <utility>

#include "compiler/spirv/initializers.h"
#include "compiler/spirv/pointer.h"
#include "compiler/spirv/stage_variables.h"
#include "runtime/base/error.h"

namespace shrike::spirv {
namespace {

using spv::Decoration;
using spv::StorageClass;

void DescribeImage(const Type& type, ir::Variable& variable) {
  if (!type.is_opaque()) Reject("a UniformConstant variable is not an image, a sampler or an acceleration structure");
  variable.mode = ir::Mode::kImage;
  if (type.kind == Type::Kind::kScene) {
    variable.usage = ir::ImageUsage::kScene;
    return;
  }
  variable.sampler = type.kind != Type::Kind::kImage;
  variable.usage = type.image.usage;
  variable.dim = type.image.dim;
  variable.arrayed = type.image.arrayed;
  variable.multisampled = type.image.multisampled;
  variable.depth = type.image.depth;
  variable.texel = type.image.texel;
  variable.format = type.image.format;
}

Variable DeclareResource(Context& context, Id id, StorageClass storage, const Type& whole) {
  const bool is_array = whole.kind == Type::Kind::kArray;
  const DecorationSet& decorations = context.DecorationsOf(id);
  const bool is_record = storage == StorageClass::ShaderRecordBufferKHR;
  context.has_volatile_images |= storage == StorageClass::UniformConstant && IsVolatile(decorations);
  return DeclareDescriptors(
      context,
      {.name = context.module.DebugName(id),
       .set = is_record ? kDeviceSet : decorations.Find(Decoration::DescriptorSet).value_or(0),
       .binding = is_record ? device_binding::kShaderRecord : decorations.Find(Decoration::Binding).value_or(0),
       .count = is_array ? whole.length : 1},
      storage, is_array ? *whole.element : whole, is_array);
}

// An untyped variable need not say what it holds. Then a word stands in, and its users declare what they need.
ir::TypeId LowerData(Context& context, const Type& type, Layout layout) {
  return type.kind == Type::Kind::kVoid ? context.shader.types.Holding({32, 1}) : context.layouts.Lower(type, layout);
}

bool HoldsRayQuery(const Type& type) {
  const Type& element = type.without_arrays();
  const auto holds = [](const Type* member) { return member->without_arrays().kind == Type::Kind::kRayQuery; };
  if (element.kind == Type::Kind::kStruct && std::ranges::any_of(element.members, holds))
    Unsupported("a ray query in a struct");
  return element.kind == Type::Kind::kRayQuery;
}

Variable DeclarePlain(Context& context, Id id, StorageClass storage, const Type& type, ir::Mode mode) {
  const ir::TypeId lowered = LowerData(context, type, LayoutOf(context, storage));
  CheckVariableSize(context.shader[lowered]);
  const bool aliased = mode == ir::Mode::kShared && context.module.explicit_workgroup_layout &&
                       context.DecorationsOf(type.id).Has(Decoration::Block);
  return {.var = context.shader.variables.Add(
              {.name = context.module.DebugName(id), .mode = mode, .type = lowered, .aliased = aliased})};
}

Variable DeclareHitAttributes(Context& context, Id id, const Type& type) {
  context.RequireStage(kHitStages);
  const bool are_given = context.program.stage != Stage::kIntersection;
  Variable variable = DeclarePlain(context, id, StorageClass::HitAttributeKHR, type,
                                   are_given ? ir::Mode::kInput : ir::Mode::kCallData);
  if (!are_given) return variable;
  const ir::Type& lowered = context.shader[context.shader[variable.var].type];
  constexpr uint32_t kRoom = LocationOffset(kMaxLocations) - slot::kHitAttributes;
  if (std::max(lowered.size, lowered.scalars) > kRoom) Unsupported("hit attributes of more than {} bytes", kRoom);
  context.shader[variable.var].offset = slot::kHitAttributes;
  return variable;
}

Variable Declare(Context& context, Id id, StorageClass storage, const Type& type) {
  if (const std::optional<ir::Mode> mode = ModeOfPayload(storage)) {
    context.RequireStage(mode == ir::Mode::kPayload ? kStagesWithPayload : kRayStages);
    return DeclarePlain(context, id, storage, type, *mode);
  }
  switch (storage) {
    case StorageClass::HitAttributeKHR:
      return DeclareHitAttributes(context, id, type);
    case StorageClass::Input:
    case StorageClass::Output:
      return DeclareStageVariable(context, id, storage, type);
    case StorageClass::UniformConstant:
    case StorageClass::Uniform:
    case StorageClass::StorageBuffer:
    case StorageClass::ShaderRecordBufferKHR:
      return DeclareResource(context, id, storage, type);
    case StorageClass::PushConstant:
      return DeclarePlain(context, id, storage, type, ir::Mode::kPush);
    case StorageClass::Private:
      return DeclarePlain(context, id, storage, type, HoldsRayQuery(type) ? ir::Mode::kRayQuery : ir::Mode::kPrivate);
    case StorageClass::Workgroup:
      context.RequireWorkgroups();
      return DeclarePlain(context, id, storage, type, ir::Mode::kShared);
    default:
      Reject("no global variable has the storage class {}", NameOf(storage));
  }
}

void MarkComparedImages(Context& context) {
  std::ranges::sort(context.compared_images);
  for (const Context::Global& global : context.globals) {
    const Pointer& pointer = *global.object->pointer;
    if (pointer.storage != StorageClass::UniformConstant || pointer.heap) continue;
    const Type* type = pointer.pointee;
    while (type->element != nullptr) type = type->element;
    context.shader[pointer.variable->var].depth |= std::ranges::binary_search(context.compared_images, type->id);
  }
}

}  // namespace

Variable DeclareDescriptors(Context& context, ir::Variable variable, StorageClass storage, const Type& type,
                            bool is_array) {
  if (storage == StorageClass::UniformConstant) {
    DescribeImage(type, variable);
    variable.type = context.shader.types.Holding({32, 1});
  } else {
    const bool writable =
        storage == StorageClass::StorageBuffer || context.DecorationsOf(type.id).Has(Decoration::BufferBlock);
    variable.mode = writable ? ir::Mode::kStorage : ir::Mode::kUniform;
    variable.type = LowerData(context, type, Layout::kExplicit);
  }
  return {.outer_arrays = is_array, .selects = is_array, .var = context.shader.variables.Add(std::move(variable))};
}

std::optional<ir::Mode> ModeOfPayload(StorageClass storage) {
  switch (storage) {
    case StorageClass::RayPayloadKHR:
    case StorageClass::CallableDataKHR:
      return ir::Mode::kCallData;
    case StorageClass::IncomingRayPayloadKHR:
    case StorageClass::IncomingCallableDataKHR:
    case StorageClass::TaskPayloadWorkgroupEXT:
      return ir::Mode::kPayload;
    default:
      return std::nullopt;
  }
}

bool IsVolatile(const DecorationSet& decorations) {
  return decorations.Has(Decoration::Volatile) || decorations.Has(Decoration::Coherent);
}

void CheckVariableSize(const ir::Type& type) {
  if (type.unsized) Reject("only a buffer can hold a runtime array");
  if (std::max(type.size, type.scalars) > ir::kMaxVariableBytes) {
    Unsupported("a variable is larger than the limit of {} KiB", ir::kMaxVariableBytes >> 10);
  }
}

const Object& DeclareGlobal(Context& context, const Instruction& instruction) {
  const Type& type = context.ResultType(instruction);
  const bool names_type = instruction.opcode == spv::Op::OpUntypedVariableKHR && instruction.size() > 1;
  const Type& pointee = names_type ? context.TypeOf(instruction[1]) : PointeeOf(type);
  const auto storage = instruction.As<StorageClass>(0);
  const std::optional<uint32_t> built_in = context.DecorationsOf(instruction.result).Find(Decoration::BuiltIn);
  if (built_in && storage == StorageClass::UniformConstant) {
    const bool has_samplers = spv::BuiltIn{*built_in} == spv::BuiltIn::SamplerHeapEXT;
    return context.MakePointer(type,
                               {.pointee = &pointee,
                                .storage = storage,
                                .heap = has_samplers ? device_binding::kSamplerHeap : device_binding::kResourceHeap});
  }
  return context.MakePointer(type, {.pointee = &pointee,
                                    .storage = storage,
                                    .is_volatile = IsVolatile(context.DecorationsOf(instruction.result)),
                                    .variable = &context.Keep(Declare(context, instruction.result, storage, pointee))});
}

const Object& DeclareLocal(Context& context, const Instruction& instruction) {
  const Type& type = context.ResultType(instruction);
  if (HoldsRayQuery(PointeeOf(type))) {
    // Functions do not recurse, so it can live as long as the invocation.
    const Variable& query = context.Keep(
        DeclarePlain(context, instruction.result, StorageClass::Function, PointeeOf(type), ir::Mode::kRayQuery));
    return context.MakePointer(type,
                               {.pointee = &PointeeOf(type), .storage = StorageClass::Function, .variable = &query});
  }
  Pointer pointer = AddLocal(context, PointeeOf(type), context.module.DebugName(instruction.result));
  if (instruction.size() > 1) Initialize(context, pointer, context.Get(instruction[1], *pointer.pointee));
  return context.MakePointer(type, std::move(pointer));
}

void FinishGlobals(Context& context) {
  InitializeGlobals(context);
  MarkComparedImages(context);
}

}  // namespace shrike::spirv

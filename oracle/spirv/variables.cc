#include "oracle/spirv/variables.h"

#include <algorithm>
#include <array>
#include <utility>

#include "oracle/spirv/table.h"
#include "runtime/device/stage.h"

namespace shrike::oracle {
namespace {

using Home = GlobalVariable::Home;
using Kind = SpirvType::Kind;
using Rule = Layouts::Rule;
using spv::BuiltIn;
using spv::Decoration;

struct Slot {
  enum class Owner : uint8_t { kInvocation, kVertex, kPatch };

  uint32_t offset = 0;
  uint32_t words = 1;
  Owner owner = Owner::kInvocation;
};

constexpr std::pair<BuiltIn, Slot> kSlots[] = {
    {BuiltIn::Position, {slot::kPosition, 4, Slot::Owner::kVertex}},
    {BuiltIn::PointSize, {slot::kPointSize, 1, Slot::Owner::kVertex}},
    {BuiltIn::ClipDistance, {slot::kClipDistance, 8, Slot::Owner::kVertex}},
    {BuiltIn::CullDistance, {slot::kCullDistance, 8, Slot::Owner::kVertex}},
    {BuiltIn::TessLevelOuter, {slot::kTessLevelOuter, 4, Slot::Owner::kPatch}},
    {BuiltIn::TessLevelInner, {slot::kTessLevelInner, 2, Slot::Owner::kPatch}},
    {BuiltIn::FragCoord, {slot::kPosition, 4}},
    {BuiltIn::PointCoord, {slot::kPointCoord, 2}},
    {BuiltIn::TessCoord, {slot::kTessCoord, 3}},
    {BuiltIn::SamplePosition, {slot::kSamplePosition, 2}},
    {BuiltIn::FragDepth, {slot::kFragDepth}},
    {BuiltIn::SampleMask, {slot::kSampleMask}},
    {BuiltIn::SampleId, {slot::kSampleId}},
    {BuiltIn::FrontFacing, {slot::kFrontFacing}},
    {BuiltIn::VertexIndex, {slot::kVertexIndex}},
    {BuiltIn::InstanceIndex, {slot::kInstanceIndex}},
    {BuiltIn::BaseVertex, {slot::kBaseVertex}},
    {BuiltIn::BaseInstance, {slot::kBaseInstance}},
    {BuiltIn::DrawIndex, {slot::kDrawIndex}},
    {BuiltIn::PrimitiveId, {slot::kPrimitiveId}},
    {BuiltIn::InvocationId, {slot::kInvocationId}},
    {BuiltIn::PatchVertices, {slot::kPatchVertices}},
    {BuiltIn::Layer, {slot::kLayer}},
    {BuiltIn::ViewportIndex, {slot::kViewportIndex}},
    {BuiltIn::ViewIndex, {slot::kViewIndex}},
    {BuiltIn::DeviceIndex, {slot::kDeviceIndex}},
    {BuiltIn::FragStencilRefEXT, {slot::kFragStencilRef}},
    {BuiltIn::ShadingRateKHR, {slot::kShadingRate}},
    {BuiltIn::PrimitiveShadingRateKHR, {slot::kShadingRate}},
    {BuiltIn::CullPrimitiveEXT, {slot::kCullPrimitive}},
    {BuiltIn::PrimitivePointIndicesEXT, {slot::kPrimitiveIndices}},
    {BuiltIn::PrimitiveLineIndicesEXT, {slot::kPrimitiveIndices, 2}},
    {BuiltIn::PrimitiveTriangleIndicesEXT, {slot::kPrimitiveIndices, 3}},
    {BuiltIn::BaryCoordKHR, {slot::kBaryCoord, 3}},
    {BuiltIn::BaryCoordNoPerspKHR, {slot::kBaryCoordNoPerspective, 3}},
    {BuiltIn::LaunchIdKHR, {slot::kLaunchId, 3}},
    {BuiltIn::LaunchSizeKHR, {slot::kLaunchSize, 3}},
    {BuiltIn::WorldRayOriginKHR, {slot::kWorldRayOrigin, 3}},
    {BuiltIn::WorldRayDirectionKHR, {slot::kWorldRayDirection, 3}},
    {BuiltIn::ObjectRayOriginKHR, {slot::kObjectRayOrigin, 3}},
    {BuiltIn::ObjectRayDirectionKHR, {slot::kObjectRayDirection, 3}},
    {BuiltIn::RayTminKHR, {slot::kRayTmin}},
    {BuiltIn::RayTmaxKHR, {slot::kRayTmax}},
    {BuiltIn::HitTNV, {slot::kRayTmax}},
    {BuiltIn::IncomingRayFlagsKHR, {slot::kRayFlags}},
    {BuiltIn::CullMaskKHR, {slot::kCullMask}},
    {BuiltIn::InstanceId, {slot::kInstanceId}},
    {BuiltIn::InstanceCustomIndexKHR, {slot::kInstanceCustomIndex}},
    {BuiltIn::RayGeometryIndexKHR, {slot::kGeometryIndex}},
    {BuiltIn::HitKindKHR, {slot::kHitKind}},
    {BuiltIn::ObjectToWorldKHR, {slot::kObjectToWorld, 12}},
    {BuiltIn::WorldToObjectKHR, {slot::kWorldToObject, 12}},
    {BuiltIn::HitTriangleVertexPositionsKHR, {slot::kHitVertices, 9}},
};

constexpr std::array kComputed = {
    BuiltIn::NumWorkgroups,        BuiltIn::WorkgroupSize,
    BuiltIn::WorkgroupId,          BuiltIn::LocalInvocationId,
    BuiltIn::LocalInvocationIndex, BuiltIn::GlobalInvocationId,
    BuiltIn::SubgroupSize,         BuiltIn::NumSubgroups,
    BuiltIn::SubgroupId,           BuiltIn::SubgroupLocalInvocationId,
    BuiltIn::SubgroupEqMask,       BuiltIn::SubgroupGeMask,
    BuiltIn::SubgroupGtMask,       BuiltIn::SubgroupLeMask,
    BuiltIn::SubgroupLtMask,       BuiltIn::HelperInvocation,
};

Slot SlotOf(BuiltIn built_in) {
  const std::optional<Slot> slot = LookUp(kSlots, built_in);
  if (!slot) Unsupported("built-in {}", NameOf(built_in));
  return *slot;
}

class Placer {
 public:
  Placer(const SpirvModule& module, Layouts& layouts, GlobalVariable& variable)
      : module_(module), layouts_(layouts), variable_(variable) {}

  void InMemory(Home home, Rule rule) {
    variable_.home = home;
    variable_.layout = &layouts_.Of(Element(), rule);
  }

  void InDescriptors(Home home) {
    if (variable_.type->IsArray()) TakeOuterArray();
    if (Element().IsArray()) Unsupported("an array of arrays of descriptors");
    variable_.set = Find(Decoration::DescriptorSet).value_or(0);
    variable_.binding = Find(Decoration::Binding).value_or(0);
    variable_.is_storage_buffer = variable_.storage == spv::StorageClass::StorageBuffer ||
                                  module_.Decoration(Element().id, Decoration::BufferBlock).has_value();
    if (variable_.storage == spv::StorageClass::ShaderRecordBufferKHR) InDeviceSet(device_binding::kShaderRecord);
    if (const auto built_in = Find(Decoration::BuiltIn); built_in && home == Home::kOpaque) {
      InDeviceSet(BuiltIn{*built_in} == BuiltIn::SamplerHeapEXT ? device_binding::kSamplerHeap
                                                                : device_binding::kResourceHeap);
      variable_.array_length = 0;
    } else if (home == Home::kOpaque && !Element().IsOpaque()) {
      Unsupported("a UniformConstant that is no image, sampler or acceleration structure");
    }
    InMemory(home, home == Home::kOpaque ? Rule::kScalars : Rule::kExplicit);
  }

  void InRecord() {
    if (const auto built_in = Find(Decoration::BuiltIn)) variable_.built_in = static_cast<BuiltIn>(*built_in);
    if (IsComputed()) return InMemory(Home::kComputed, Rule::kScalars);
    // spirv-val lets this through.
    if (!variable_.built_in && !HasLocations())
      Reject("%{} is not a built-in, and a {} shader has no other inputs or outputs", variable_.id,
             StageName(module_.stage()));
    ChooseTable();
    if (variable_.built_in) {
      const Layout::Field field = BuiltInField(*variable_.built_in, Element());
      variable_.offset = static_cast<uint32_t>(field.offset);
      variable_.layout = field.layout;
      return;
    }
    const uint64_t second_source = Find(Decoration::Index) == 1 ? kSecondSourceLocation : 0;
    const uint32_t start =
        OffsetOf(Find(Decoration::Location).value_or(0) + second_source, Find(Decoration::Component));
    const bool block = Element().kind == Kind::kStruct;
    variable_.offset = block ? 0 : start;
    variable_.layout = block ? &BlockLayout(Element(), start) : &layouts_.Of(Element(), Rule::kLocations);
    if (variable_.offset + variable_.layout->size > LocationOffset(kMaxLocations)) TooManyLocations();
  }

 private:
  [[noreturn]] static void TooManyLocations() { Unsupported("a location past {}", kMaxLocations - 1); }

  static uint32_t OffsetOf(uint64_t location, std::optional<uint32_t> component) {
    if (location >= kMaxLocations) TooManyLocations();
    return LocationOffset(static_cast<uint32_t>(location), component.value_or(0) % 4);
  }

  void InDeviceSet(uint32_t binding) {
    variable_.set = kDeviceSet;
    variable_.binding = binding;
  }

  bool HasLocations() const {
    const Stage stage = module_.stage();
    if (stage == Stage::kMesh) return variable_.storage == spv::StorageClass::Output;
    return TraitsOf(stage).has_records && !kRayStages.contains(stage);
  }

  // On the variable, or on the first member of its block.
  bool IsDecorated(Decoration decoration) const {
    return Find(decoration) || module_.MemberDecoration(variable_.type->Scalar().id, 0, decoration);
  }

  std::optional<uint32_t> Find(Decoration decoration) const { return module_.Decoration(variable_.id, decoration); }
  const SpirvType& Element() const { return variable_.arrayed ? *variable_.type->element : *variable_.type; }

  void TakeOuterArray() {
    if (!variable_.type->IsArray()) Reject("per-vertex variable %{} is not an array", variable_.id);
    if (variable_.type->length > kMaxDescriptorArray) {
      Unsupported("an array of more than the limit of {} descriptors or vertices", kMaxDescriptorArray);
    }
    variable_.arrayed = true;
    variable_.array_length = variable_.type->length;
  }

  bool IsComputed() const {
    if (!variable_.built_in || variable_.storage != spv::StorageClass::Input) return false;
    return std::ranges::find(kComputed, *variable_.built_in) != kComputed.end() ||
           (variable_.built_in == BuiltIn::RayTmaxKHR && module_.stage() == Stage::kIntersection) ||
           (variable_.built_in == BuiltIn::DeviceIndex && module_.stage() == Stage::kCompute);
  }

  Slot::Owner Owner() const {
    if (variable_.built_in) return SlotOf(*variable_.built_in).owner;
    return IsDecorated(Decoration::Patch) ? Slot::Owner::kPatch : Slot::Owner::kVertex;
  }

  void ChooseTable() {
    const Stage stage = module_.stage();
    const bool per_vertex = Owner() == Slot::Owner::kVertex;
    if (variable_.storage == spv::StorageClass::Input) {
      const bool has_vertices = TraitsOf(stage).reads_vertices || IsDecorated(Decoration::PerVertexKHR);
      variable_.home = has_vertices && per_vertex ? Home::kVertexInputs : Home::kInputs;
      if (variable_.home == Home::kVertexInputs) TakeOuterArray();
    } else if (stage == Stage::kMesh) {
      // The indices of a primitive need no decoration.
      const bool per_primitive = IsDecorated(Decoration::PerPrimitiveEXT) || !per_vertex;
      variable_.home = per_primitive ? Home::kPrimitiveOutputs : Home::kOutputs;
      if (variable_.initializer != 0) Unsupported("an initializer of a mesh shader's output");
      TakeOuterArray();
    } else {
      variable_.home = stage == Stage::kTessControl && !per_vertex ? Home::kPatchOutputs : Home::kOutputs;
      if (stage == Stage::kTessControl && per_vertex) TakeOuterArray();
    }
  }

  Layout::Field BuiltInField(BuiltIn built_in, const SpirvType& type) {
    const Slot slot = SlotOf(built_in);
    const Layout& layout = layouts_.Of(type, Rule::kPacked);
    if (layout.size > 4 * slot.words)
      Unsupported("a {} of more than the limit of {} words", NameOf(built_in), slot.words);
    return {slot.offset, &layout};
  }

  // The fields have their offsets in the record. A member without a location follows the one before it.
  const Layout& BlockLayout(const SpirvType& block, uint64_t next) {
    Layout layout = {.type = &block};
    for (uint32_t i = 0; i < block.members.size(); ++i) {
      const auto find = [&](Decoration decoration) { return module_.MemberDecoration(block.id, i, decoration); };
      if (const auto built_in = find(Decoration::BuiltIn)) {
        layout.fields.push_back(BuiltInField(static_cast<BuiltIn>(*built_in), *block.members[i]));
        continue;
      }
      const Layout& member = layouts_.Of(*block.members[i], Rule::kLocations);
      const uint64_t location = find(Decoration::Location).value_or((next - kBuiltInBytes) / 16);
      layout.fields.push_back({OffsetOf(location, find(Decoration::Component)), &member});
      next = OffsetOf(location, 0) + layouts_.Stride(member, Rule::kLocations);
    }
    return layouts_.Keep(std::move(layout));
  }

  const SpirvModule& module_;
  Layouts& layouts_;
  GlobalVariable& variable_;
};

}  // namespace

const SpirvType& DataTypeOf(const SpirvModule& module, const Instruction& declaration) {
  const bool names_type = declaration.op == spv::Op::OpUntypedVariableKHR && declaration.operands.size() > 1;
  const SpirvType& pointer = module.Type(declaration.type);
  if (pointer.kind != Kind::kPointer) Reject("{}: the type is not a pointer", declaration.Describe());
  return names_type ? module.Type(declaration[1]) : *pointer.element;
}

Id InitializerOf(const Instruction& declaration) {
  const size_t index = declaration.op == spv::Op::OpUntypedVariableKHR ? 2 : 1;
  return declaration.operands.size() > index ? declaration[index] : 0;
}

bool IsOwnStorage(spv::StorageClass storage, Stage stage) {
  using enum spv::StorageClass;
  return storage == Function || storage == Private || storage == RayPayloadKHR || storage == CallableDataKHR ||
         (storage == HitAttributeKHR && stage == Stage::kIntersection);
}

bool IsPayloadStorage(spv::StorageClass storage) {
  using enum spv::StorageClass;
  return storage == IncomingRayPayloadKHR || storage == IncomingCallableDataKHR || storage == TaskPayloadWorkgroupEXT;
}

GlobalVariable PlaceVariable(const SpirvModule& module, const Instruction& declaration, Layouts& layouts,
                             Rule workgroup) {
  GlobalVariable variable = {.id = declaration.result,
                             .storage = module.Type(declaration.type).storage,
                             .type = &DataTypeOf(module, declaration),
                             .initializer = InitializerOf(declaration)};
  Placer placer(module, layouts, variable);
  if (IsOwnStorage(variable.storage, module.stage()) || IsPayloadStorage(variable.storage)) {
    const bool own = !IsPayloadStorage(variable.storage);
    placer.InMemory(own ? Home::kPrivate : Home::kPayload, own ? Rule::kScalars : Rule::kPacked);
    return variable;
  }
  switch (variable.storage) {
    case spv::StorageClass::HitAttributeKHR:
      placer.InMemory(Home::kInputs, Rule::kPacked);
      variable.offset = slot::kHitAttributes;
      break;
    case spv::StorageClass::Workgroup:
      placer.InMemory(Home::kWorkgroup, workgroup);
      break;
    case spv::StorageClass::PushConstant:
      placer.InMemory(Home::kPushConstants, Rule::kExplicit);
      break;
    case spv::StorageClass::Uniform:
    case spv::StorageClass::StorageBuffer:
    case spv::StorageClass::ShaderRecordBufferKHR:
      placer.InDescriptors(Home::kBuffer);
      break;
    case spv::StorageClass::UniformConstant:
      placer.InDescriptors(Home::kOpaque);
      break;
    case spv::StorageClass::Input:
    case spv::StorageClass::Output:
      placer.InRecord();
      break;
    default:
      Unsupported("storage class {}", NameOf(variable.storage));
  }
  return variable;
}

}  // namespace shrike::oracle

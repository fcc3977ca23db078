// An IR variable becomes one SPIR-V variable if Location and Component can describe it. Otherwise (a struct, one member
// of an array of structs, a variable that overlaps another) it is split until they can. Every scalar is also entered
// by its byte, for accesses to split variables and for lowered ones; a computed offset switches among the scalars.
#include "compiler/spirv/writer/records.h"

#include <algorithm>
#include <array>

#include "runtime/base/error.h"
#include "runtime/base/limits.h"

namespace shrike::spirv::writer {
namespace {

using ir::Mode;
using ir::ScalarKind;
using spv::BuiltIn;
using spv::Decoration;
using Kind = ir::Type::Kind;

// In the order of ir::SystemValue.
constexpr std::array kSystemValues = {
    BuiltIn::LocalInvocationId,    BuiltIn::WorkgroupId, BuiltIn::NumWorkgroups, BuiltIn::GlobalInvocationId,
    BuiltIn::LocalInvocationIndex, BuiltIn::SubgroupId,  BuiltIn::NumSubgroups,  BuiltIn::SubgroupLocalInvocationId,
    BuiltIn::SubgroupSize};

spv::StorageClass StorageOf(Mode mode) {
  return IsStageInput(mode) ? spv::StorageClass::Input : spv::StorageClass::Output;
}

Form FormOfLeaf(const ir::Type& leaf, bool is_built_in) {
  return is_built_in ? Form{leaf.scalar, leaf.shape()} : VisibleForm(leaf);
}

uint32_t CountVertices(const ir::ShaderInfo& info, Mode mode) {
  if (mode == Mode::kVertexOutput) return info.output_vertices;
  if (mode == Mode::kPrimitiveOutput) return info.output_primitives;
  if (info.stage == Stage::kFragment) return 3;
  return info.stage == Stage::kGeometry ? info.input_vertices : kMaxPatchVertices;
}

}  // namespace

Records::Records(Context& context)
    : context_(context), shader_(context.shader), module_(context.module), types_(context.shader.types) {
  for (const ir::VarId var : shader_.variables.ids()) {
    const ir::Variable& variable = shader_[var];
    if (!IsInRecord(variable.mode)) continue;
    const bool is_built_in = variable.offset < BuiltInBytesOf(shader_.info.stage);
    if (variable.mode == Mode::kPayload || (!is_built_in && kRayStages.contains(shader_.info.stage))) {
      DeclarePacked(var);
    } else if (is_built_in) {
      DeclareBuiltIns(var);
    } else {
      whole_[var] = DeclareAtLocations({variable.mode, variable.offset, variable.type}, variable.interpolation);
    }
    if (IsWhole(var)) module_.Name(whole_[var].id, variable.name);
  }
}

const ir::Type& Records::LeafOf(ir::TypeId type) const {
  return types_[type].kind == Kind::kArray ? LeafOf(types_[type].element) : types_[type];
}

// None unless the type is a scalar, a vector or an array of them, laid out as locations would lay it out.
std::optional<uint32_t> Records::CountLocations(ir::TypeId id) const {
  const ir::Type& type = types_[id];
  if (type.kind == Kind::kStruct) return std::nullopt;
  if (type.kind == Kind::kVector && type.stride != std::max(ir::MemoryBytes(type.bits), 4u)) return std::nullopt;
  if (type.is_leaf()) return (type.size + kLocationBytes - 1) / kLocationBytes;
  const std::optional<uint32_t> each = CountLocations(type.element);
  if (!each || type.stride != *each * kLocationBytes) return std::nullopt;
  return *each * type.length;
}

std::vector<uint32_t> Records::ScalarOffsets(const Piece& piece) const {
  const ir::Type& type = types_[piece.type];
  if (type.kind == Kind::kScalar) return {piece.offset};
  std::vector<uint32_t> offsets;
  for (uint32_t i = 0; type.scalars > 0 && i < type.num_children(); ++i) {
    std::ranges::copy(ScalarOffsets({piece.mode, piece.offset + type.child(i).offset, type.child(i).type}),
                      std::back_inserter(offsets));
  }
  return offsets;
}

// The feedback entry that holds a byte, cut to start there.
std::optional<ir::FeedbackOutput> Records::CaptureOf(Mode mode, uint32_t offset) const {
  if (mode != Mode::kOutput) return std::nullopt;
  for (ir::FeedbackOutput output : shader_.info.feedback) {
    if (offset - output.record_offset >= output.bytes) continue;
    output.buffer_offset += offset - output.record_offset;
    output.record_offset = output.bytes = 0;
    return output;
  }
  return std::nullopt;
}

// Whether none of the scalars is captured, or all are, side by side.
bool Records::IsCapturedAsOne(const Piece& piece) const {
  std::optional<ir::FeedbackOutput> expected = CaptureOf(piece.mode, piece.offset);
  for (const uint32_t offset : ScalarOffsets(piece)) {
    if (CaptureOf(piece.mode, offset) != expected) return false;
    if (expected) expected->buffer_offset += ir::MemoryBytes(LeafOf(piece.type).bits);
  }
  return true;
}

bool Records::FitsOneVariable(const Piece& piece) const {
  if (!CountLocations(piece.type)) return false;
  const ir::Type& leaf = LeafOf(piece.type);
  const uint32_t bytes = std::max(ir::MemoryBytes(leaf.bits), 4u);
  const uint32_t within = piece.offset % kLocationBytes;
  const auto is_taken = [&](uint32_t offset) {
    const auto next = slots_.lower_bound({piece.mode, offset});
    const auto before = slots_.find({piece.mode, offset - 4});
    return (next != slots_.end() && next->first < std::pair(piece.mode, offset + bytes)) ||
           (before != slots_.end() && before->second.form.shape.bits == 64);
  };
  return within % bytes == 0 && (within == 0 || within + leaf.size <= kLocationBytes) &&
         std::ranges::none_of(ScalarOffsets(piece), is_taken) && IsCapturedAsOne(piece);
}

// Gives the variable, if it took only one.
Records::Declared Records::DeclareAtLocations(const Piece& piece, ir::Interpolation interpolation) {
  const Stage stage = shader_.info.stage;
  if (piece.mode == Mode::kInput && (Stage::kTessControl | Stage::kGeometry | kMeshStages).contains(stage)) {
    Unsupported("an input of a {} shader that is neither built in nor per vertex", StageName(stage));
  }
  if (!FitsOneVariable(piece)) {
    const ir::Type& type = types_[piece.type];
    for (uint32_t i = 0; type.scalars > 0 && i < type.num_children(); ++i) {
      DeclareAtLocations({piece.mode, piece.offset + type.child(i).offset, type.child(i).type}, interpolation);
    }
    return {};
  }
  const Declared variable = Declare(piece, std::nullopt, interpolation);
  uint32_t location = (piece.offset - kBuiltInBytes) / kLocationBytes;
  if (stage == Stage::kFragment && piece.mode == Mode::kOutput && location == kSecondSourceLocation &&
      CountLocations(piece.type) == 1) {
    location = 0;
    module_.Decorate(variable.id, Decoration::Index, {1u});
  }
  module_.Decorate(variable.id, Decoration::Location, {location});
  const uint32_t component = piece.offset % kLocationBytes / 4;
  if (component != 0) module_.Decorate(variable.id, Decoration::Component, {component});
  if (piece.mode == Mode::kPatchOutput || (piece.mode == Mode::kInput && stage == Stage::kTessEval)) {
    module_.Decorate(variable.id, Decoration::Patch);
  }
  return variable;
}

uint32_t Records::AlignmentOf(ir::TypeId id) const {
  const ir::Type& type = types_[id];
  if (type.kind != Kind::kStruct) return type.is_leaf() ? ir::MemoryBytes(type.bits) : AlignmentOf(type.element);
  uint32_t alignment = 1;
  for (const ir::Member& member : type.members) alignment = std::max(alignment, AlignmentOf(member.type));
  return alignment;
}

// Whether each part follows the one before it, padded and aligned to the size of its largest scalar.
bool Records::IsPacked(ir::TypeId id) const {
  const ir::Type& type = types_[id];
  const auto aligned = [&](uint32_t bytes, ir::TypeId to) {
    return (bytes + AlignmentOf(to) - 1) / AlignmentOf(to) * AlignmentOf(to);
  };
  if (type.element) return type.stride == aligned(types_[type.element].size, type.element) && IsPacked(type.element);
  uint32_t next = 0;
  for (const auto [offset, member] : type.members) {
    if (offset != aligned(next, member) || !IsPacked(member)) return false;
    next = offset + aligned(types_[member].size, member);
  }
  return true;
}

// A payload, or the attributes of a hit. SPIR-V has one variable for it, and no layout but the packed one.
void Records::DeclarePacked(ir::VarId var) {
  using enum spv::StorageClass;
  const ir::Variable& variable = shader_[var];
  const Stage stage = shader_.info.stage;
  const bool is_payload = variable.mode == Mode::kPayload;
  const bool is_first = is_payload ? payload_ == 0
                                   : variable.offset == slot::kHitAttributes &&
                                         (Stage::kAnyHit | Stage::kClosestHit).contains(stage) &&
                                         !slots_.contains({variable.mode, variable.offset});
  if (!is_first || !IsPacked(variable.type))
    Unsupported("a payload or hit attributes that are not one packed variable");
  const spv::StorageClass storage = !is_payload                   ? HitAttributeKHR
                                    : kMeshStages.contains(stage) ? TaskPayloadWorkgroupEXT
                                    : stage == Stage::kCallable   ? IncomingCallableDataKHR
                                                                  : IncomingRayPayloadKHR;
  whole_[var] = {module_.AddGlobal(storage, context_.types.Logical(variable.type)), std::nullopt, storage, true};
  if (is_payload) payload_ = whole_[var].id;
  AddSlots({variable.mode, variable.offset, variable.type}, {whole_[var]});
}

void Records::DeclareBuiltIns(ir::VarId var) {
  const ir::Variable& variable = shader_[var];
  const ir::Type& type = shader_[variable.type];
  for (const uint32_t offset : ScalarOffsets({variable.mode, variable.offset, variable.type})) {
    const BuiltInSlot& slot = FindBuiltIn(shader_.info, variable.mode, offset);
    if (slots_.contains({variable.mode, slot.offset})) continue;
    // SPIR-V's changes with each hit, as ray_tmax does.
    if (slot.offset == slot::kRayTmax && shader_.info.stage == Stage::kIntersection)
      Unsupported("the tmax that an intersection shader starts with");
    const bool is_unsigned = slot.kind == ScalarKind::kInt && LeafOf(variable.type).scalar == ScalarKind::kUint;
    const ScalarKind kind = is_unsigned ? ScalarKind::kUint : slot.kind;
    const bool sized = slot.layout == BuiltInSlot::Layout::kSizedByShader;
    const uint32_t words =
        sized ? std::min((variable.offset + type.size - slot.offset + 3) / 4, slot.words) : slot.words;
    const Declared declared = DeclareBuiltIn(slot, variable.mode, kind, words);
    if (variable.offset == slot.offset && variable.type == TypeOfSlot(types_, slot, kind, words))
      whole_[var] = declared;
  }
}

Records::Declared Records::DeclareBuiltIn(const BuiltInSlot& slot, Mode mode, ScalarKind kind, uint32_t words) {
  const Piece piece = {mode, slot.offset, TypeOfSlot(types_, slot, kind, words)};
  if (!IsCapturedAsOne(piece))
    Unsupported("transform feedback of a part of {}", DescribeSlot(shader_.info.stage, slot.offset));
  const Declared variable = Declare(piece, slot.built_in, ir::Interpolation::kSmooth);
  module_.Decorate(variable.id, Decoration::BuiltIn, {slot.built_in});
  if (slot.built_in == BuiltIn::RayTmaxKHR && shader_.info.stage == Stage::kIntersection)
    module_.Decorate(variable.id, Decoration::Volatile);
  if (slot.rate == BuiltInSlot::Rate::kPatch) module_.Decorate(variable.id, Decoration::Patch);
  if (const auto capability = CapabilityToDeclare(slot.built_in, shader_.info.stage)) module_.Require(*capability);
  built_ins_.insert(slot.built_in);
  return variable;
}

Id Records::TypeOf(ir::TypeId id, bool is_built_in) {
  const ir::Type& type = types_[id];
  return type.is_leaf() ? module_.TypeOf(FormOfLeaf(type, is_built_in))
                        : module_.ArrayOf(TypeOf(type.element, is_built_in), type.length);
}

Records::Declared Records::Declare(const Piece& piece, std::optional<BuiltIn> built_in,
                                   ir::Interpolation interpolation) {
  const Form leaf = FormOfLeaf(LeafOf(piece.type), built_in.has_value());
  const bool is_matrix = built_in == BuiltIn::ObjectToWorldKHR || built_in == BuiltIn::WorldToObjectKHR;
  Id type = is_matrix ? module_.Type(spv::Op::OpTypeMatrix, {module_.TypeOf(leaf), types_[piece.type].length})
                      : TypeOf(piece.type, built_in.has_value());
  if (HasSelector(piece.mode)) type = module_.ArrayOf(type, CountVertices(shader_.info, piece.mode));
  const Declared variable = {module_.AddGlobal(StorageOf(piece.mode), type), built_in, StorageOf(piece.mode),
                             built_in.has_value()};
  context_.types.RequireAccess(StorageOf(piece.mode), leaf.shape.bits);
  AddSlots(piece, {variable});
  const bool is_fragment = shader_.info.stage == Stage::kFragment;
  const bool is_indices = piece.offset == slot::kPrimitiveIndices;
  if (piece.mode == Mode::kPrimitiveOutput ? !is_indices
                                           : is_fragment && interpolation == ir::Interpolation::kPerPrimitive) {
    module_.Require(spv::Capability::MeshShadingEXT);
    module_.Decorate(variable.id, Decoration::PerPrimitiveEXT);
  }
  if (is_fragment && piece.mode == Mode::kVertexInput) {
    module_.Require(spv::Capability::FragmentBarycentricKHR);
    module_.Decorate(variable.id, Decoration::PerVertexKHR);
  }

  if (is_fragment && piece.mode == Mode::kInput && leaf.kind != ScalarKind::kBool) {
    if (interpolation == ir::Interpolation::kFlat || leaf.kind != ScalarKind::kFloat || leaf.shape.bits == 64) {
      module_.Decorate(variable.id, Decoration::Flat);
    } else if (interpolation == ir::Interpolation::kNoPerspective) {
      module_.Decorate(variable.id, Decoration::NoPerspective);
    }
  }
  if (const std::optional<ir::FeedbackOutput> capture = CaptureOf(piece.mode, piece.offset)) {
    module_.Decorate(variable.id, Decoration::XfbBuffer, {capture->buffer});
    module_.Decorate(variable.id, Decoration::XfbStride, {capture->buffer_stride});
    module_.Decorate(variable.id, Decoration::Offset, {capture->buffer_offset});
    if (capture->stream != 0) {
      module_.Require(spv::Capability::GeometryStreams);
      module_.Decorate(variable.id, Decoration::Stream, {capture->stream});
    }
  }
  return variable;
}

void Records::AddSlots(const Piece& piece, Slot slot) {
  const ir::Type& type = types_[piece.type];
  if (type.kind == Kind::kScalar) {
    slot.form = FormOfLeaf(type, slot.variable.is_logical);
    slots_[{piece.mode, piece.offset}] = slot;
  }
  slot.indices.emplace_back();
  for (uint32_t i = 0; i < type.num_children(); ++i) {
    slot.indices.back() = Number(i);
    AddSlots({piece.mode, piece.offset + type.child(i).offset, type.child(i).type}, slot);
  }
}

Cell Records::CellOf(const Declared& variable, Form form, std::span<const Term> indices) {
  if (variable.built_in) {
    if (const auto capability = CapabilityToUse(*variable.built_in, shader_.info.stage)) module_.Require(*capability);
  }
  return {context_.code.Chain(variable.storage, module_.TypeOf(form), variable.id, indices), form, variable.storage};
}

Cell Records::Locate(ir::VarId var, const ir::Type& leaf, std::span<const Term> indices) {
  return CellOf(whole_[var], FormOfLeaf(leaf, whole_[var].is_logical), indices);
}

Term Records::AccessAt(Mode mode, const Term& vertex, const Term& offset, const Access& access) {
  if (mode != Mode::kPayload && offset.constant && offset.constant->front() < BuiltInBytesOf(shader_.info.stage)) {
    const BuiltInSlot& slot = FindBuiltIn(shader_.info, mode, offset.constant->front());
    if (!slots_.contains({mode, slot.offset})) DeclareBuiltIn(slot, mode, slot.kind, slot.words);
  }
  std::vector<uint32_t> offsets;
  for (const auto& [place, slot] : slots_) {
    if (place.first == mode && (!offset.constant || offset.Is(place.second)) &&
        ir::MemoryBytes(slot.form.shape.bits) == ir::MemoryBytes(access.shape.bits) &&
        (access.kind != Access::Kind::kInterpolate || slot.form.kind == ScalarKind::kFloat)) {
      offsets.push_back(place.second);
    }
  }
  if (offsets.empty()) Unsupported("a {}-bit access to an {} that is not declared", access.shape.bits, ModeName(mode));
  // Any other offset is out of bounds, and may as well take the last arm.
  return context_.code.Switch(offset, std::span(offsets).first(offsets.size() - 1), [&](size_t arm) {
    Slot slot = slots_.at({mode, offsets[arm]});
    if (vertex) slot.indices.insert(slot.indices.begin(), vertex);
    return Perform(context_, CellOf(slot.variable, slot.form, slot.indices), access);
  });
}

Term Records::LoadSystemValue(ir::SystemValue value, uint32_t component) {
  const Form form = FormOf({32, value <= ir::SystemValue::kGlobalInvocationId ? 3u : 1u});
  Id& variable = system_values_[value];
  if (variable == 0) {
    variable = module_.AddGlobal(spv::StorageClass::Input, module_.TypeOf(form));
    module_.Decorate(variable, Decoration::BuiltIn, {kSystemValues.at(std::to_underlying(value))});
    if (shader_.info.stage == Stage::kFragment) module_.Decorate(variable, Decoration::Flat);
    // A call may move the invocation to another subgroup.
    if (kRayStages.contains(shader_.info.stage) && shader_.info.stage != Stage::kAnyHit)
      module_.Decorate(variable, Decoration::Volatile);
    if (value >= ir::SystemValue::kSubgroupId) module_.Require(spv::Capability::GroupNonUniform);
  }
  return context_.code.Component(context_.code.Emit(spv::Op::OpLoad, form, {variable}), component);
}

}  // namespace shrike::spirv::writer

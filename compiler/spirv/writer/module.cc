// The version is 1.0 unless a feature exists only in a later one. All that is written is legal in every version, so
// the choice can wait until the end.
#include "compiler/spirv/writer/module.h"

#include <algorithm>
#include <array>

#include "runtime/base/error.h"

namespace shrike::spirv::writer {
namespace {

using enum spv::Op;
using Capability = spv::Capability;

constexpr uint32_t kMaxInstructionWords = 0xffff;
constexpr size_t kMaxNameBytes = 128;

// A run of capabilities that one extension or version brought.
struct Origin {
  Capability first;
  Capability last;
  std::string_view extension;
  uint32_t core_since = UINT32_MAX;
  uint32_t min_version = 0;
};

constexpr auto kOrigins = [] {
  using enum spv::Capability;
  return std::to_array<Origin>({
      {GroupNonUniform, GroupNonUniformQuad, "", 0, 3},
      {DrawParameters, DrawParameters, "SPV_KHR_shader_draw_parameters", 3},
      {WorkgroupMemoryExplicitLayoutKHR, WorkgroupMemoryExplicitLayout16BitAccessKHR,
       "SPV_KHR_workgroup_memory_explicit_layout", UINT32_MAX, 4},
      {StorageBuffer16BitAccess, StorageInputOutput16, "SPV_KHR_16bit_storage", 3},
      {DeviceGroup, DeviceGroup, "SPV_KHR_device_group", 3},
      {MultiView, MultiView, "SPV_KHR_multiview", 3},
      {StorageBuffer8BitAccess, StoragePushConstant8, "SPV_KHR_8bit_storage", 5},
      {DenormPreserve, RoundingModeRTZ, "SPV_KHR_float_controls", 4},
      {StencilExportEXT, StencilExportEXT, "SPV_EXT_shader_stencil_export"},
      {ShaderViewportIndexLayerEXT, ShaderViewportIndexLayerEXT, "SPV_EXT_shader_viewport_index_layer"},
      {ShaderNonUniform, StorageTexelBufferArrayNonUniformIndexing, "SPV_EXT_descriptor_indexing", 5},
      {PhysicalStorageBufferAddresses, PhysicalStorageBufferAddresses, "SPV_KHR_physical_storage_buffer", 5},
      {DemoteToHelperInvocation, DemoteToHelperInvocation, "SPV_EXT_demote_to_helper_invocation", 6},
      {AtomicFloat32AddEXT, AtomicFloat32AddEXT, "SPV_EXT_shader_atomic_float_add"},
      {AtomicFloat32MinMaxEXT, AtomicFloat32MinMaxEXT, "SPV_EXT_shader_atomic_float_min_max"},
      {MeshShadingEXT, MeshShadingEXT, "SPV_EXT_mesh_shader", UINT32_MAX, 4},
      {RayTracingKHR, RayTracingKHR, "SPV_KHR_ray_tracing", UINT32_MAX, 4},
      {RayQueryKHR, RayQueryKHR, "SPV_KHR_ray_query", UINT32_MAX, 4},
      {RayCullMaskKHR, RayCullMaskKHR, "SPV_KHR_ray_cull_mask"},
      {RayTracingPositionFetchKHR, RayTracingPositionFetchKHR, "SPV_KHR_ray_tracing_position_fetch"},
      {RayQueryPositionFetchKHR, RayQueryPositionFetchKHR, "SPV_KHR_ray_tracing_position_fetch"},
      {FragmentBarycentricKHR, FragmentBarycentricKHR, "SPV_KHR_fragment_shader_barycentric"},
      {FragmentShadingRateKHR, FragmentShadingRateKHR, "SPV_KHR_fragment_shading_rate"},
      {SampleMaskPostDepthCoverage, SampleMaskPostDepthCoverage, "SPV_KHR_post_depth_coverage"},
      {FragmentShaderPixelInterlockEXT, FragmentShaderPixelInterlockEXT, "SPV_EXT_fragment_shader_interlock"},
      {FragmentShaderSampleInterlockEXT, FragmentShaderSampleInterlockEXT, "SPV_EXT_fragment_shader_interlock"},
      {FragmentShaderShadingRateInterlockEXT, FragmentShaderShadingRateInterlockEXT,
       "SPV_EXT_fragment_shader_interlock"},
      {QuadControlKHR, QuadControlKHR, "SPV_KHR_quad_control", UINT32_MAX, 3},
      {ShaderClockKHR, ShaderClockKHR, "SPV_KHR_shader_clock"},
      {Int64ImageEXT, Int64ImageEXT, "SPV_EXT_shader_image_int64"},
  });
}();

void Encode(spv::Op op, const Words& operands, std::vector<uint32_t>& words) {
  if (operands.size() >= kMaxInstructionWords) {
    Unsupported("a SPIR-V instruction would pass the limit of {} words", kMaxInstructionWords);
  }
  words.push_back(static_cast<uint32_t>(operands.size() + 1) << spv::WordCountShift | Word(op).value);
  for (const Word operand : operands) words.push_back(operand.value);
}

Words Joined(Words head, const Words& tail) {
  head.insert(head.end(), tail.begin(), tail.end());
  return head;
}

}  // namespace

Words WithString(Words words, std::string_view text) {
  text = text.substr(0, text.find('\0'));
  const size_t start = words.size();
  words.resize(start + text.size() / 4 + 1, 0u);
  for (size_t i = 0; i < text.size(); ++i) {
    words[start + i / 4].value |= uint32_t{static_cast<uint8_t>(text[i])} << (i % 4 * 8);
  }
  return words;
}

Id Module::NewId() {
  ++last_id_;
  while (reserved_.contains(last_id_)) ++last_id_;
  return last_id_;
}

void Module::Add(Section section, spv::Op op, const Words& operands) { Encode(op, operands, sections_[section]); }

void Module::Require(Capability capability) {
  if (!capabilities_.insert(capability).second) return;
  for (const Origin& origin : kOrigins) {
    if (capability < origin.first || capability > origin.last) continue;
    RequireExtension(origin.extension, origin.core_since);
    RequireVersion(origin.min_version);
  }
}

void Module::RequireExtension(std::string_view name, uint32_t core_since) { extensions_[name] = core_since; }
void Module::RequireVersion(uint32_t minor) { version_ = std::max(version_, minor); }

Id Module::Import(std::string_view instruction_set) {
  Id& id = imports_[instruction_set];
  if (id == 0) Add(Section::kImports, OpExtInstImport, WithString({id = NewId()}, instruction_set));
  return id;
}

void Module::Name(Id id, std::string_view name) {
  if (!name.empty() && name.size() <= kMaxNameBytes) Add(Section::kNames, OpName, WithString({id}, name));
}

void Module::Decorate(Id id, spv::Decoration decoration, const Words& operands) {
  Add(Section::kDecorations, OpDecorate, Joined({id, decoration}, operands));
}

Id Module::Intern(spv::Op op, Id type, const Words& operands, uint32_t stride) {
  Id& id = interned_[Joined({op, type, stride}, operands)];
  if (id != 0) return id;
  id = NewId();
  Add(Section::kGlobals, op, Joined(type != 0 ? Words{type, id} : Words{id}, operands));
  if (stride != 0) Decorate(id, spv::Decoration::ArrayStride, {stride});
  return id;
}

Id Module::Type(spv::Op op, const Words& operands) { return Intern(op, 0, operands); }

Id Module::TypeOf(Form form) {
  const uint32_t bits = form.shape.bits;
  if (form.shape.components > 1) return Type(OpTypeVector, {TypeOf(form.scalar()), form.shape.components});
  if (form.kind == ir::ScalarKind::kBool) return Type(OpTypeBool);
  if (form.kind == ir::ScalarKind::kFloat) {
    if (bits != 32) Require(bits == 16 ? Capability::Float16 : Capability::Float64);
    return Type(OpTypeFloat, {bits});
  }
  if (bits != 32) Require(bits == 8 ? Capability::Int8 : bits == 16 ? Capability::Int16 : Capability::Int64);
  return Type(OpTypeInt, {bits, form.kind == ir::ScalarKind::kInt});
}

Id Module::PointerTo(spv::StorageClass storage, Id pointee) {
  if (storage == spv::StorageClass::StorageBuffer) RequireExtension("SPV_KHR_storage_buffer_storage_class", 3);
  if (storage == spv::StorageClass::PhysicalStorageBuffer) Require(Capability::PhysicalStorageBufferAddresses);
  return Type(OpTypePointer, {storage, pointee});
}

Id Module::ArrayOf(Id element, uint32_t length, uint32_t stride) {
  if (length == 0) return Intern(OpTypeRuntimeArray, 0, {element}, stride);
  return Intern(OpTypeArray, 0, {element, Constant(kWord, {length})}, stride);
}

Id Module::Constant(spv::Op op, Id type, const Words& operands) { return Intern(op, type, operands); }

Id Module::Constant(Form form, const ir::Constant& bits) {
  const Id type = TypeOf(form);
  if (form.shape.components > 1) {
    Words components;
    for (uint32_t i = 0; i < form.shape.components; ++i) components.emplace_back(Constant(form.scalar(), {bits[i]}));
    return Constant(OpConstantComposite, type, components);
  }
  if (form.kind == ir::ScalarKind::kBool) return Constant(bits[0] != 0 ? OpConstantTrue : OpConstantFalse, type);
  uint64_t value = bits[0];
  if (form.kind == ir::ScalarKind::kInt && (value >> (form.shape.bits - 1)) != 0)
    value |= ~ir::BitMask(form.shape.bits);
  Words literal = {static_cast<uint32_t>(value)};
  if (form.shape.bits == 64) literal.emplace_back(static_cast<uint32_t>(value >> 32));
  return Constant(OpConstant, type, literal);
}

Id Module::NewStruct(Words members) {
  const Id id = NewId();
  members.insert(members.begin(), id);
  Add(Section::kGlobals, OpTypeStruct, members);
  return id;
}

Id Module::AddGlobal(spv::StorageClass storage, Id pointee, Id initializer) {
  Words operands = {PointerTo(storage, pointee), NewId(), storage};
  if (initializer != 0) operands.emplace_back(initializer);
  Add(Section::kGlobals, OpVariable, operands);
  // A module may declare many blocks of push constants, but an entry point has one.
  if (storage != spv::StorageClass::PushConstant) ListInInterface(operands[1].value, storage);
  return operands[1].value;
}

std::vector<uint32_t> Module::Finish(spv::ExecutionModel model, Id entry, std::string_view name) {
  Add(Section::kEntryPoint, OpMemoryModel,
      {Has(Capability::PhysicalStorageBufferAddresses) ? spv::AddressingModel::PhysicalStorageBuffer64
                                                       : spv::AddressingModel::Logical,
       spv::MemoryModel::GLSL450});
  Words entry_point = WithString({model, entry}, name);
  for (const auto [variable, storage] : interface_) {
    if (version_ >= 4 || storage == spv::StorageClass::Input || storage == spv::StorageClass::Output) {
      entry_point.emplace_back(variable);
    }
  }
  Add(Section::kEntryPoint, OpEntryPoint, entry_point);

  const Id bound = std::max(last_id_, reserved_.empty() ? 0 : *reserved_.rbegin()) + 1;
  std::vector<uint32_t> words = {spv::MagicNumber, 1 << 16 | version_ << 8, 0, bound, 0};
  for (const Capability capability : capabilities_) Encode(OpCapability, {capability}, words);
  for (const auto [extension, core_since] : extensions_) {
    if (version_ < core_since) Encode(OpExtension, WithString({}, extension), words);
  }
  for (const auto& [section, content] : sections_) words.insert(words.end(), content.begin(), content.end());
  return words;
}

}  // namespace shrike::spirv::writer

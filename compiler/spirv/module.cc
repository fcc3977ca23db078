#include "compiler/spirv/module.h"

#include <algorithm>
#include <array>
#include <string_view>
#include <unordered_set>

#include "runtime/base/error.h"

namespace shrike::spirv {
namespace {

constexpr size_t kMaxNameBytes = 128;

constexpr auto kCapabilities = [] {
  using enum spv::Capability;
  // clang-format off
  return std::array{
      // Stages and their built-ins.
      Matrix, Shader, Geometry, Tessellation, TessellationPointSize, GeometryPointSize, GeometryStreams,
      TransformFeedback, ClipDistance, CullDistance, SampleRateShading, DerivativeControl, InterpolationFunction,
      MultiViewport, ShaderLayer, ShaderViewportIndex, ShaderViewportIndexLayerEXT, DrawParameters, DeviceGroup,
      MultiView, StencilExportEXT, DemoteToHelperInvocation, FragmentBarycentricKHR, FragmentShadingRateKHR,
      SampleMaskPostDepthCoverage, FragmentShaderPixelInterlockEXT, FragmentShaderSampleInterlockEXT,
      FragmentShaderShadingRateInterlockEXT, ShaderClockKHR, MeshShadingEXT,
      // Rays.
      RayTracingKHR, RayTracingNV, RayQueryKHR, RayTraversalPrimitiveCullingKHR, RayCullMaskKHR,
      RayTracingPositionFetchKHR, RayQueryPositionFetchKHR,
      // Numbers.
      Float16, Float64, Int8, Int16, Int64, Int64Atomics, StorageBuffer16BitAccess, UniformAndStorageBuffer16BitAccess,
      StoragePushConstant16, StorageInputOutput16, StorageBuffer8BitAccess, UniformAndStorageBuffer8BitAccess,
      StoragePushConstant8, DenormPreserve, DenormFlushToZero, SignedZeroInfNanPreserve, RoundingModeRTE,
      RoundingModeRTZ, DotProduct, DotProductInputAll, DotProductInput4x8Bit, DotProductInput4x8BitPacked,
      FloatControls2, BFloat16TypeKHR, BFloat16DotProductKHR, BFloat16CooperativeMatrixKHR, CooperativeMatrixKHR,
      AtomicFloat16AddEXT, AtomicFloat32AddEXT, AtomicFloat64AddEXT, AtomicFloat16MinMaxEXT, AtomicFloat32MinMaxEXT,
      AtomicFloat64MinMaxEXT,
      // Images.
      ImageGatherExtended, StorageImageMultisample, ImageCubeArray, InputAttachment, MinLod, Sampled1D, Image1D,
      SampledCubeArray, SampledBuffer, ImageBuffer, ImageMSArray, StorageImageExtendedFormats, ImageQuery,
      StorageImageReadWithoutFormat, StorageImageWriteWithoutFormat, Int64ImageEXT, SparseResidency,
      // Arrays of descriptors.
      ShaderNonUniform, RuntimeDescriptorArray, UniformBufferArrayDynamicIndexing, SampledImageArrayDynamicIndexing,
      StorageBufferArrayDynamicIndexing, StorageImageArrayDynamicIndexing, InputAttachmentArrayDynamicIndexing,
      UniformTexelBufferArrayDynamicIndexing, StorageTexelBufferArrayDynamicIndexing,
      UniformBufferArrayNonUniformIndexing, SampledImageArrayNonUniformIndexing, StorageBufferArrayNonUniformIndexing,
      StorageImageArrayNonUniformIndexing, InputAttachmentArrayNonUniformIndexing,
      UniformTexelBufferArrayNonUniformIndexing, StorageTexelBufferArrayNonUniformIndexing,
      // Subgroups.
      GroupNonUniform, GroupNonUniformVote, GroupNonUniformArithmetic, GroupNonUniformBallot, GroupNonUniformShuffle,
      GroupNonUniformShuffleRelative, GroupNonUniformClustered, GroupNonUniformQuad, GroupNonUniformRotateKHR,
      SubgroupBallotKHR, SubgroupVoteKHR, QuadControlKHR,
      // Memory.
      VariablePointers, VariablePointersStorageBuffer, PhysicalStorageBufferAddresses, VulkanMemoryModel,
      VulkanMemoryModelDeviceScope, WorkgroupMemoryExplicitLayoutKHR, WorkgroupMemoryExplicitLayout8BitAccessKHR,
      WorkgroupMemoryExplicitLayout16BitAccessKHR, UntypedPointersKHR, DescriptorHeapEXT};
  // clang-format on
}();

ExtendedSet FindSet(const std::string& name) {
  if (name == "GLSL.std.450") return ExtendedSet::kGlsl;
  if (name == "SPV_AMD_shader_trinary_minmax") return ExtendedSet::kTrinary;
  if (name == "NonSemantic.DebugPrintf") return ExtendedSet::kDebugPrintf;
  if (name.starts_with("NonSemantic.") || name.contains("DebugInfo")) return ExtendedSet::kNonSemantic;
  Unsupported("the extended instruction set {:?}", name);
}

template <typename T>
const T& Lookup(const std::unordered_map<Id, T>& table, Id id, std::string_view what) {
  const auto found = table.find(id);
  if (found == table.end()) Reject("%{} is not {}", id, what);
  return found->second;
}

}  // namespace

Module::Module(const SpirvProgram& program, Place& place) : instructions_(SplitInstructions(program.words, place)) {
  const Instruction* function = nullptr;
  for (const Instruction& instruction : instructions_) {
    place.MoveTo(instruction);
    if (instruction.result >= definitions_.size()) definitions_.resize(instruction.result + 1);
    if (instruction.result != 0) definitions_[instruction.result] = &instruction;
    if (function == nullptr && instruction.opcode == spv::Op::OpFunction) {
      function = &instruction;
    } else if (function == nullptr) {
      ReadGlobal(instruction, program);
    } else if (instruction.opcode == spv::Op::OpFunctionEnd) {
      functions_[function->result] = FunctionCode(function, &instruction);
      function = nullptr;
    }
  }
  if (function != nullptr) Reject("the module ends inside a function");
  place = {};
  if (entry_point == nullptr) Reject("no {} entry point is named {:?}", StageName(program.stage), program.entry_point);
  std::erase_if(execution_modes, [&](const Instruction* mode) { return (*mode)[0] != entry_function(); });
  lists_all = program.words[1] >= 0x10400;
  const std::unordered_set<Id> listed(interface.begin(), interface.end());
  explicit_workgroup_layout = std::ranges::any_of(declarations, [&](const Instruction* declaration) {
    return (!lists_all || listed.contains(declaration->result)) && IsWorkgroupBlock(*declaration);
  });
}

bool Module::IsWorkgroupBlock(const Instruction& declaration) const {
  if (!IsVariable(declaration) || declaration.As<spv::StorageClass>(0) != spv::StorageClass::Workgroup) return false;
  const Id type = declaration.opcode == spv::Op::OpVariable ? DefinitionOf(declaration.type)[1] : declaration[1];
  return decorations.Of(type).Has(spv::Decoration::Block);
}

void Module::ReadGlobal(const Instruction& instruction, const SpirvProgram& program) {
  switch (instruction.opcode) {
    using enum spv::Op;
    case OpCapability: {
      const auto capability = instruction.As<spv::Capability>(0);
      if (std::ranges::count(kCapabilities, capability) == 0) Unsupported("the capability {}", NameOf(capability));
      break;
    }
    case OpExtInstImport:
      sets_[instruction.result] = FindSet(instruction.String(0));
      break;
    case OpEntryPoint:
      ReadEntryPoint(instruction, program);
      break;
    case OpExecutionMode:
    case OpExecutionModeId:
      if (instruction.size() < 2) Reject("an operand is missing");
      execution_modes.push_back(&instruction);
      break;
    case OpString:
      strings_[instruction.result] = instruction.String(0);
      break;
    case OpName:
      names_[instruction[0]] = instruction.String(1).substr(0, kMaxNameBytes);
      break;
    case OpExtInst:
    case OpExtInstWithForwardRefsKHR:
      if (SetOf(instruction[0]) == ExtendedSet::kGlsl) Reject("the instruction is outside a function");
      break;
    case OpNop:
    case OpExtension:
    case OpMemoryModel:
    case OpSource:
    case OpSourceContinued:
    case OpSourceExtension:
    case OpMemberName:
    case OpModuleProcessed:
    case OpLine:
    case OpNoLine:
      break;
    default:
      if (!decorations.Read(instruction)) declarations.push_back(&instruction);
  }
}

void Module::ReadEntryPoint(const Instruction& instruction, const SpirvProgram& program) {
  const std::string name = instruction.String(2);
  if (instruction.As<spv::ExecutionModel>(0) != TraitsOf(program.stage).model || name != program.entry_point) return;
  entry_point = &instruction;
  interface = instruction.From(2 + name.size() / 4 + 1);
}

const Instruction& Module::DefinitionOf(Id id) const {
  if (id >= definitions_.size() || definitions_[id] == nullptr) Reject("%{} is never defined", id);
  return *definitions_[id];
}

FunctionCode Module::FunctionOf(Id id) const { return Lookup(functions_, id, "a function"); }
ExtendedSet Module::SetOf(Id id) const { return Lookup(sets_, id, "an instruction set"); }
const std::string& Module::StringOf(Id id) const { return Lookup(strings_, id, "a string"); }

std::string Module::DebugName(Id id) const {
  const auto found = names_.find(id);
  return found == names_.end() ? std::string() : found->second;
}

}  // namespace shrike::spirv

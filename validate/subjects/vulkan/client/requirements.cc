// The rules are those of the Vulkan specification's appendix "Vulkan Environment for SPIR-V" that depend on the device.
#include "validate/subjects/vulkan/client/requirements.h"

#include <algorithm>
#include <bit>
#include <map>
#include <utility>

#include "oracle/spirv/constant.h"
#include "oracle/spirv/table.h"
#include "runtime/device/opcodes.h"
#include "validate/subjects/vulkan/client/as_compute.h"

namespace shrike::validate::vulkan {
namespace {

using enum spv::Op;

// At any width.
bool HasFloatControl(const VkPhysicalDeviceVulkan12Properties& floats, spv::Capability capability) {
  using enum spv::Capability;
  const std::pair<spv::Capability, VkBool32> table[] = {
      {DenormPreserve,
       floats.shaderDenormPreserveFloat16 | floats.shaderDenormPreserveFloat32 | floats.shaderDenormPreserveFloat64},
      {DenormFlushToZero, floats.shaderDenormFlushToZeroFloat16 | floats.shaderDenormFlushToZeroFloat32 |
                              floats.shaderDenormFlushToZeroFloat64},
      {SignedZeroInfNanPreserve, floats.shaderSignedZeroInfNanPreserveFloat16 |
                                     floats.shaderSignedZeroInfNanPreserveFloat32 |
                                     floats.shaderSignedZeroInfNanPreserveFloat64},
      {RoundingModeRTE,
       floats.shaderRoundingModeRTEFloat16 | floats.shaderRoundingModeRTEFloat32 | floats.shaderRoundingModeRTEFloat64},
      {RoundingModeRTZ,
       floats.shaderRoundingModeRTZFloat16 | floats.shaderRoundingModeRTZFloat32 | floats.shaderRoundingModeRTZFloat64},
  };
  return oracle::LookUp(table, capability).value_or(VK_FALSE) != VK_FALSE;
}

// A capability that is not listed is one that the device lacks, or that nothing here enables.
bool HasCapability(const Context& context, spv::Capability capability) {
  using enum spv::Capability;
  const VkPhysicalDeviceFeatures& v10 = context.features.v10.features;
  const auto& v11 = context.features.v11;
  const auto& v12 = context.features.v12;
  const auto& v13 = context.features.v13;
  const auto& workgroup = context.features.workgroup_layout;
  const VkSubgroupFeatureFlags subgroup = context.properties.v11.subgroupSupportedOperations;
  const auto extension = [&](std::string_view name) { return context.spirv_extensions.contains(name); };
  const std::pair<spv::Capability, VkBool32> table[] = {
      {Matrix, true},
      {Shader, true},
      {InputAttachment, true},
      {Sampled1D, true},
      {Image1D, true},
      {SampledBuffer, true},
      {ImageBuffer, true},
      {ImageQuery, true},
      {DerivativeControl, true},
      {DeviceGroup, true},
      {ShaderNonUniform, true},
      // Each format has features of its own for these.
      {StorageImageExtendedFormats, true},
      {StorageImageReadWithoutFormat, true},
      {StorageImageWriteWithoutFormat, true},
      {Geometry, v10.geometryShader},
      {Tessellation, v10.tessellationShader},
      {GeometryPointSize, v10.shaderTessellationAndGeometryPointSize},
      {TessellationPointSize, v10.shaderTessellationAndGeometryPointSize},
      {Float16, v12.shaderFloat16},
      {Float64, v10.shaderFloat64},
      {Int8, v12.shaderInt8},
      {Int16, v10.shaderInt16},
      {Int64, v10.shaderInt64},
      {Int64Atomics, v12.shaderBufferInt64Atomics && v12.shaderSharedInt64Atomics},
      {Int64ImageEXT, context.features.image_int64.shaderImageInt64Atomics},
      // CheckFloatAtomic knows where the device has them.
      {AtomicFloat32AddEXT, true},
      {AtomicFloat64AddEXT, true},
      {AtomicFloat32MinMaxEXT, true},
      {AtomicFloat64MinMaxEXT, true},
      {BFloat16TypeKHR, context.features.bfloat.shaderBFloat16Type},
      {BFloat16DotProductKHR, context.features.bfloat.shaderBFloat16DotProduct},
      {FloatControls2, context.features.float_controls.shaderFloatControls2},
      {QuadControlKHR, context.features.quad_control.shaderQuadControl},
      {ImageGatherExtended, v10.shaderImageGatherExtended},
      {StorageImageMultisample, v10.shaderStorageImageMultisample},
      {ImageMSArray, v10.shaderStorageImageMultisample},
      {ImageCubeArray, v10.imageCubeArray},
      {SampledCubeArray, v10.imageCubeArray},
      {MinLod, v10.shaderResourceMinLod},
      {ClipDistance, v10.shaderClipDistance},
      {CullDistance, v10.shaderCullDistance},
      {SampleRateShading, v10.sampleRateShading},
      {InterpolationFunction, v10.sampleRateShading},
      {MultiViewport, v10.multiViewport},
      {MultiView, v11.multiview},
      {DrawParameters, v11.shaderDrawParameters},
      {ShaderLayer, v12.shaderOutputLayer},
      {ShaderViewportIndex, v12.shaderOutputViewportIndex},
      {ShaderViewportIndexLayerEXT, extension("SPV_EXT_shader_viewport_index_layer")},
      {StencilExportEXT, extension("SPV_EXT_shader_stencil_export")},
      {SampleMaskPostDepthCoverage, extension("SPV_KHR_post_depth_coverage")},
      {DemoteToHelperInvocation, v13.shaderDemoteToHelperInvocation},
      {RuntimeDescriptorArray, v12.runtimeDescriptorArray},
      {UniformBufferArrayDynamicIndexing, v10.shaderUniformBufferArrayDynamicIndexing},
      {SampledImageArrayDynamicIndexing, v10.shaderSampledImageArrayDynamicIndexing},
      {StorageBufferArrayDynamicIndexing, v10.shaderStorageBufferArrayDynamicIndexing},
      {StorageImageArrayDynamicIndexing, v10.shaderStorageImageArrayDynamicIndexing},
      {UniformTexelBufferArrayDynamicIndexing, v12.shaderUniformTexelBufferArrayDynamicIndexing},
      {StorageTexelBufferArrayDynamicIndexing, v12.shaderStorageTexelBufferArrayDynamicIndexing},
      {UniformBufferArrayNonUniformIndexing, v12.shaderUniformBufferArrayNonUniformIndexing},
      {SampledImageArrayNonUniformIndexing, v12.shaderSampledImageArrayNonUniformIndexing},
      {StorageBufferArrayNonUniformIndexing, v12.shaderStorageBufferArrayNonUniformIndexing},
      {StorageImageArrayNonUniformIndexing, v12.shaderStorageImageArrayNonUniformIndexing},
      {UniformTexelBufferArrayNonUniformIndexing, v12.shaderUniformTexelBufferArrayNonUniformIndexing},
      {StorageTexelBufferArrayNonUniformIndexing, v12.shaderStorageTexelBufferArrayNonUniformIndexing},
      {GroupNonUniform, subgroup & VK_SUBGROUP_FEATURE_BASIC_BIT},
      {GroupNonUniformVote, subgroup & VK_SUBGROUP_FEATURE_VOTE_BIT},
      {GroupNonUniformArithmetic, subgroup & VK_SUBGROUP_FEATURE_ARITHMETIC_BIT},
      {GroupNonUniformBallot, subgroup & VK_SUBGROUP_FEATURE_BALLOT_BIT},
      {GroupNonUniformShuffle, subgroup & VK_SUBGROUP_FEATURE_SHUFFLE_BIT},
      {GroupNonUniformShuffleRelative, subgroup & VK_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT},
      {GroupNonUniformClustered, subgroup & VK_SUBGROUP_FEATURE_CLUSTERED_BIT},
      {GroupNonUniformQuad, subgroup & VK_SUBGROUP_FEATURE_QUAD_BIT},
      {GroupNonUniformRotateKHR, context.features.rotate.shaderSubgroupRotateClustered},
      {SubgroupBallotKHR, extension("SPV_KHR_shader_ballot")},
      {SubgroupVoteKHR, extension("SPV_KHR_subgroup_vote")},
      {WorkgroupMemoryExplicitLayoutKHR, workgroup.workgroupMemoryExplicitLayoutScalarBlockLayout},
      {WorkgroupMemoryExplicitLayout8BitAccessKHR, workgroup.workgroupMemoryExplicitLayout8BitAccess},
      {WorkgroupMemoryExplicitLayout16BitAccessKHR, workgroup.workgroupMemoryExplicitLayout16BitAccess},
      {StorageBuffer8BitAccess, v12.storageBuffer8BitAccess},
      {UniformAndStorageBuffer8BitAccess, v12.uniformAndStorageBuffer8BitAccess},
      {StoragePushConstant8, v12.storagePushConstant8},
      {StorageBuffer16BitAccess, v11.storageBuffer16BitAccess},
      {UniformAndStorageBuffer16BitAccess, v11.uniformAndStorageBuffer16BitAccess},
      {StoragePushConstant16, v11.storagePushConstant16},
      {StorageInputOutput16, v11.storageInputOutput16},
      {PhysicalStorageBufferAddresses, v12.bufferDeviceAddress},
      {VariablePointersStorageBuffer, v11.variablePointersStorageBuffer},
      {VariablePointers, v11.variablePointers},
      {VulkanMemoryModel, v12.vulkanMemoryModel},
      {VulkanMemoryModelDeviceScope, v12.vulkanMemoryModelDeviceScope},
      {DotProduct, v13.shaderIntegerDotProduct},
      {DotProductInputAll, v13.shaderIntegerDotProduct},
      {DotProductInput4x8Bit, v13.shaderIntegerDotProduct},
      {DotProductInput4x8BitPacked, v13.shaderIntegerDotProduct},
  };
  return oracle::LookUp(table, capability).value_or(VK_FALSE) != VK_FALSE ||
         HasFloatControl(context.properties.v12, capability);
}

void CheckFloatControls(const VkPhysicalDeviceVulkan12Properties& device, const oracle::SpirvModule& module) {
  using enum spv::ExecutionMode;
  struct Control {
    std::string_view name;
    // For 16, 32 and 64 bits.
    std::array<VkBool32, 3> widths;
    // The mode that other widths may have only if they are independent.
    spv::ExecutionMode opposite = Max;
    VkShaderFloatControlsIndependence independence = VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL;
  };
#define SHRIKE_CONTROL(name) \
  #name, { device.shader##name##Float16, device.shader##name##Float32, device.shader##name##Float64 }
  const std::pair<spv::ExecutionMode, Control> controls[] = {
      {SignedZeroInfNanPreserve, {SHRIKE_CONTROL(SignedZeroInfNanPreserve)}},
      {DenormPreserve, {SHRIKE_CONTROL(DenormPreserve), DenormFlushToZero, device.denormBehaviorIndependence}},
      {DenormFlushToZero, {SHRIKE_CONTROL(DenormFlushToZero), DenormPreserve, device.denormBehaviorIndependence}},
      {RoundingModeRTE, {SHRIKE_CONTROL(RoundingModeRTE), RoundingModeRTZ, device.roundingModeIndependence}},
      {RoundingModeRTZ, {SHRIKE_CONTROL(RoundingModeRTZ), RoundingModeRTE, device.roundingModeIndependence}},
  };
#undef SHRIKE_CONTROL
  for (const oracle::ExecutionMode& mode : module.modes()) {
    const std::optional<Control> control = oracle::LookUp(controls, mode.mode);
    if (!control) continue;
    const uint32_t bits = mode.operands[0];
    if ((bits != 16 && bits != 32 && bits != 64) || !control->widths[bits / 32]) {
      Unsupported("the device lacks shader{}Float{}", control->name, bits);
    }
    for (const oracle::ExecutionMode& other : module.modes()) {
      if (other.mode != control->opposite || control->independence == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL)
        continue;
      if (control->independence == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE ||
          (bits != 32 && other.operands[0] != 32)) {
        Unsupported("the device cannot set {} for {}-bit floats alone", control->name, bits);
      }
    }
  }
}

struct Footprint {
  uint64_t size = 0;
  uint64_t alignment = 1;

  void Append(const Footprint& part) {
    size = (size + part.alignment - 1) / part.alignment * part.alignment + part.size;
    alignment = std::max(alignment, part.alignment);
  }
  uint64_t Stride() const { return (size + alignment - 1) / alignment * alignment; }
};

// In the standard layout of a storage buffer, which is the most that a driver may take of workgroup memory.
Footprint StandardFootprint(const oracle::SpirvType& type) {
  if (type.kind == oracle::SpirvType::Kind::kVector) {
    return {type.length * type.ScalarBytes(), std::bit_ceil(type.length) * type.ScalarBytes()};
  }
  if (type.IsSequence()) {
    const Footprint element = StandardFootprint(*type.element);
    return {type.length * element.Stride(), element.alignment};
  }
  if (type.kind != oracle::SpirvType::Kind::kStruct) return {type.ScalarBytes(), type.ScalarBytes()};
  Footprint whole;
  for (const oracle::SpirvType* member : type.members) whole.Append(StandardFootprint(*member));
  return {whole.Stride(), whole.alignment};
}

void CheckWorkgroup(const VkPhysicalDeviceLimits& limits, const oracle::SpirvModule& module) {
  const std::array<uint32_t, 3> size = module.workgroup_size();
  for (size_t i = 0; i < 3; ++i) CheckLimit("maxComputeWorkGroupSize", size[i], limits.maxComputeWorkGroupSize[i]);
  CheckLimit("maxComputeWorkGroupInvocations", size[0] * size[1] * size[2], limits.maxComputeWorkGroupInvocations);
  Footprint memory;
  for (const oracle::GlobalVariable& variable : module.variables()) {
    if (variable.home != oracle::GlobalVariable::Home::kWorkgroup) continue;
    if (!module.Decoration(variable.type->id, spv::Decoration::Block)) memory.Append(StandardFootprint(*variable.type));
  }
  CheckLimit("maxComputeSharedMemorySize", std::max<uint64_t>(memory.size, module.workgroup_bytes()),
             limits.maxComputeSharedMemorySize);
}

void CheckTexelOffsets(const VkPhysicalDeviceLimits& limits, const oracle::SpirvModule& module,
                       const oracle::Instruction& instruction) {
  // The bits of the mask: Bias, Lod, Grad (which has two operands), and then the three kinds of offset.
  constexpr uint32_t kBefore = 0x7;
  constexpr uint32_t kGrad = 0x4;
  constexpr uint32_t kOffsets = 0x38;
  // The limits do not bind storage images.
  if (instruction.op == OpImageRead || instruction.op == OpImageWrite) return;
  const std::optional<size_t> at = ImageOperandsAt(instruction.op);
  if (!at || *at >= instruction.operands.size() || (instruction[*at] & kOffsets) == 0) return;
  const uint32_t mask = instruction[*at];
  const oracle::Constant* offsets =
      module.FindConstant(instruction[*at + 1 + std::popcount(mask & kBefore) + (mask & kGrad) / kGrad]);
  if (offsets == nullptr) return;
  const bool gather = instruction.op == OpImageGather || instruction.op == OpImageDrefGather;
  const int32_t least = gather ? limits.minTexelGatherOffset : limits.minTexelOffset;
  const auto most = static_cast<int32_t>(gather ? limits.maxTexelGatherOffset : limits.maxTexelOffset);
  for (const oracle::Value& scalar : offsets->scalars) {
    const auto offset = static_cast<int32_t>(scalar.bits);
    if (offset < least || offset > most) {
      Unsupported("a texel offset of {}; the device's are from {} to {}", offset, least, most);
    }
  }
}

void CheckFloatAtomic(const Features& features, const oracle::SpirvModule& module,
                      const oracle::Instruction& instruction) {
  const bool adds = instruction.op == OpAtomicFAddEXT;
  if (!adds && instruction.op != OpAtomicFMinEXT && instruction.op != OpAtomicFMaxEXT) return;
  const oracle::SpirvType& pointer = module.TypeOf(instruction[0]);
  const unsigned bits = module.TypeOf(instruction[3]).bits;
  const std::string_view memory = pointer.storage == spv::StorageClass::Workgroup ? "Shared"
                                  : pointer.storage == spv::StorageClass::Image   ? "Image"
                                                                                  : "Buffer";
  const std::string name = fmt::format("shader{}Float{}Atomic{}", memory, bits, adds ? "Add" : "MinMax");
#define SHRIKE_FEATURES(kind)                                                         \
  {"shader" #kind "AtomicAdd", features.atomic_add.shader##kind##AtomicAdd}, {        \
    "shader" #kind "AtomicMinMax", features.atomic_min_max.shader##kind##AtomicMinMax \
  }
  const std::pair<std::string_view, VkBool32> table[] = {SHRIKE_FEATURES(BufferFloat32), SHRIKE_FEATURES(BufferFloat64),
                                                         SHRIKE_FEATURES(SharedFloat32), SHRIKE_FEATURES(SharedFloat64),
                                                         SHRIKE_FEATURES(ImageFloat32)};
#undef SHRIKE_FEATURES
  if (oracle::LookUp(table, std::string_view(name)).value_or(VK_FALSE) == VK_FALSE)
    Unsupported("the device lacks {}", name);
}

void CheckSubgroupOperation(const Context& context, Stage stage, spv::Op op) {
  const VkPhysicalDeviceVulkan11Properties& device = context.properties.v11;
  const bool quad = op == OpGroupNonUniformQuadBroadcast || op == OpGroupNonUniformQuadSwap ||
                    op == OpGroupNonUniformQuadAllKHR || op == OpGroupNonUniformQuadAnyKHR;
  if ((device.subgroupSupportedStages & StageFlag(stage)) == 0 ||
      (quad && stage == Stage::kVertex && !device.subgroupQuadOperationsInAllStages)) {
    Unsupported("the device lacks {} operations in a {} shader", quad ? "quad" : "subgroup", StageName(stage));
  }
}

}  // namespace

void CheckModule(const Context& context, const oracle::SpirvModule& module) {
  for (const oracle::Instruction& instruction : module.instructions()) {
    if (instruction.op == OpCapability) {
      const spv::Capability capability{instruction[0]};
      if (capability == spv::Capability::PhysicalStorageBufferAddresses && context.emulated == nullptr) {
        Unsupported("capability {}: a case's addresses are not a driver's", oracle::NameOf(capability));
      }
      if (!HasCapability(context, capability))
        Unsupported("the device lacks the capability {}", oracle::NameOf(capability));
    }
    // An instruction set may be named after its extension, which spirv-val does not ask a module to declare.
    const bool names_extension = instruction.op == OpExtension ||
                                 (instruction.op == OpExtInstImport && instruction.StringAt(0).starts_with("SPV_"));
    if (names_extension && !context.spirv_extensions.contains(instruction.StringAt(0))) {
      Unsupported("the device lacks the extension {}", instruction.StringAt(0));
    }
  }
  CheckFloatControls(context.properties.v12, module);
  if (module.stage() == Stage::kCompute) CheckWorkgroup(context.limits(), module);
  if (module.stage() == Stage::kCompute && NeedsQuads(module) &&
      !context.features.derivatives.computeDerivativeGroupLinear)
    Unsupported("the device lacks computeDerivativeGroupLinear");
  for (const oracle::FunctionBody& function : module.functions()) {
    for (const oracle::Instruction& instruction : function.instructions) {
      CheckTexelOffsets(context.limits(), module, instruction);
      CheckFloatAtomic(context.features, module, instruction);
      if (IsSubgroupOperation(instruction.op)) CheckSubgroupOperation(context, module.stage(), instruction.op);
    }
  }
}

bool UsesAddresses(const oracle::SpirvModule& module) {
  return std::ranges::any_of(module.instructions(), [](const oracle::Instruction& instruction) {
    return instruction.op == OpCapability &&
           instruction[0] == std::to_underlying(spv::Capability::PhysicalStorageBufferAddresses);
  });
}

bool UsesSubgroups(const oracle::SpirvModule& module) {
  const auto is_subgroup_input = [](const oracle::GlobalVariable& variable) {
    return variable.used && variable.built_in && oracle::NameOf(*variable.built_in).contains("Subgroup");
  };
  const auto has_operation = [&](const oracle::FunctionBody& function) {
    return std::ranges::any_of(function.instructions, [&](const oracle::Instruction& instruction) {
      return IsSubgroupOperation(instruction.op) ||
             (instruction.op == OpControlBarrier &&
              module.ScalarConstant(instruction[0]) == std::to_underlying(spv::Scope::Subgroup));
    });
  };
  return std::ranges::any_of(module.variables(), is_subgroup_input) ||
         std::ranges::any_of(module.functions(), has_operation);
}

VkShaderStageFlagBits StageFlag(Stage stage) {
  switch (stage) {
    case Stage::kVertex:
      return VK_SHADER_STAGE_VERTEX_BIT;
    case Stage::kTessControl:
      return VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT;
    case Stage::kTessEval:
      return VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT;
    case Stage::kGeometry:
      return VK_SHADER_STAGE_GEOMETRY_BIT;
    case Stage::kFragment:
      return VK_SHADER_STAGE_FRAGMENT_BIT;
    case Stage::kCompute:
      return VK_SHADER_STAGE_COMPUTE_BIT;
    default:
      Unsupported("{} shaders on a driver", StageName(stage));
  }
}

}  // namespace shrike::validate::vulkan

// Besides Vulkan's rules of valid usage, this keeps to those of "Instruction/Sampler/Image View Validation", under
// which a descriptor that does not suit its instruction gives undefined values.
#include "validate/subjects/vulkan/client/descriptor_rules.h"

#include <algorithm>
#include <cmath>

#include "runtime/image/format.h"

namespace shrike::validate::vulkan {
namespace {

// Drivers keep tables that are indexed by the binding's number.
constexpr uint32_t kMaxBindingNumber = 65535;

}  // namespace

std::span<const Descriptor> ElementsOf(const Job& job, const BindingPoint& point, const Binding& binding) {
  const std::span<const Descriptor> elements = std::ranges::equal_range(
      job.descriptors, point, {}, [](const Descriptor& one) { return BindingPoint{one.set, one.binding}; });
  if (elements.size() < binding.count) {
    Unsupported("{} has {} of the {} descriptors that a Vulkan device needs", point.Describe(), elements.size(),
                binding.count);
  }
  return binding.runtime_array ? elements : elements.first(binding.count);
}

// The stages are counted together, which asks a little more than Vulkan does.
DescriptorCounts CountDescriptors(const Context& context, const Job& job, const Bindings& bindings) {
  const VkPhysicalDeviceLimits& limits = context.limits();
  const VkPhysicalDeviceFeatures& features = context.features.v10.features;
  DescriptorCounts counts;
  uint64_t total = job.attachments.size();
  for (const auto& [point, binding] : bindings.points) {
    CheckLimit("maxBoundDescriptorSets", point.set + uint64_t{1}, limits.maxBoundDescriptorSets);
    if (point.binding > kMaxBindingNumber) Unsupported("a binding past {} on a Vulkan device", kMaxBindingNumber);
    const size_t count = ElementsOf(job, point, binding).size();
    counts[binding.Type()] += count;
    total += count;
    if (binding.buffer != VK_DESCRIPTOR_TYPE_STORAGE_BUFFER && !(binding.view && binding.view->storage)) continue;
    if ((binding.stages & VK_SHADER_STAGE_VERTEX_BIT) != 0 && !features.vertexPipelineStoresAndAtomics) {
      Unsupported("the device lacks vertexPipelineStoresAndAtomics");
    }
    if ((binding.stages & VK_SHADER_STAGE_FRAGMENT_BIT) != 0 && !features.fragmentStoresAndAtomics) {
      Unsupported("the device lacks fragmentStoresAndAtomics");
    }
  }
  const auto check = [&](std::string_view name, uint32_t limit, std::initializer_list<VkDescriptorType> types) {
    uint64_t sum = 0;
    for (const VkDescriptorType type : types) sum += counts.contains(type) ? counts[type] : 0;
    CheckLimit(name, sum, limit);
  };
  check("maxPerStageDescriptorSamplers", limits.maxPerStageDescriptorSamplers,
        {VK_DESCRIPTOR_TYPE_SAMPLER, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER});
  check("maxPerStageDescriptorUniformBuffers", limits.maxPerStageDescriptorUniformBuffers,
        {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER});
  check("maxPerStageDescriptorStorageBuffers", limits.maxPerStageDescriptorStorageBuffers,
        {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER});
  check("maxPerStageDescriptorSampledImages", limits.maxPerStageDescriptorSampledImages,
        {VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE,
         VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER});
  check("maxPerStageDescriptorStorageImages", limits.maxPerStageDescriptorStorageImages,
        {VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER});
  check("maxSamplerAllocationCount", limits.maxSamplerAllocationCount,
        {VK_DESCRIPTOR_TYPE_SAMPLER, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER});
  CheckLimit("maxPerStageResources", total, limits.maxPerStageResources);
  CheckLimit("maxPerSetDescriptors", total, context.properties.v11.maxPerSetDescriptors);
  return counts;
}

void CheckView(const Context& context, const Binding& binding, const Descriptor& descriptor) {
  const ViewType& view = *binding.view;
  if (!descriptor.image || descriptor.image->dim != view.dim || descriptor.image->samples != 1) {
    Unsupported("the descriptor is not an image of the shape that the shader declares");
  }
  const image::FormatInfo& format = *image::FindFormat(descriptor.image->format);
  const bool formatless = view.format == Format::kUndefined;
  if (format.kind != view.kind || format.value_bits != view.bits || (!formatless && view.format != format.format) ||
      binding.written_channels.value_or(4) < format.channel_count) {
    Unsupported("the format {} does not suit the shader's image", format.name);
  }
  const bool in_buffer = view.dim == ImageDim::kBuffer;
  const auto require = [&](bool needed, VkFormatFeatureFlags2 feature, std::string_view name) {
    if (needed) context.RequireFormat(format.format, in_buffer, feature, name);
  };
  require(!in_buffer && !view.storage, SHRIKE_FORMAT_FEATURE(SAMPLED_IMAGE));
  require(!in_buffer && view.storage, SHRIKE_FORMAT_FEATURE(STORAGE_IMAGE));
  require(!in_buffer && binding.atomic, SHRIKE_FORMAT_FEATURE(STORAGE_IMAGE_ATOMIC));
  require(in_buffer && !view.storage, SHRIKE_FORMAT_FEATURE(UNIFORM_TEXEL_BUFFER));
  require(in_buffer && view.storage, SHRIKE_FORMAT_FEATURE(STORAGE_TEXEL_BUFFER));
  require(in_buffer && binding.atomic, SHRIKE_FORMAT_FEATURE(STORAGE_TEXEL_BUFFER_ATOMIC));
  require(formatless && binding.read, SHRIKE_FORMAT_FEATURE(STORAGE_READ_WITHOUT_FORMAT));
  require(formatless && binding.written_channels, SHRIKE_FORMAT_FEATURE(STORAGE_WRITE_WITHOUT_FORMAT));
}

void CheckSampler(const Context& context, const SamplerState& state, bool needs_normalized) {
  using enum AddressMode;
  CheckLimit("maxSamplerLodBias", std::ceil(std::min(std::abs(state.lod_bias), 1e9F)),
             context.limits().maxSamplerLodBias);
  if (state.min_lod > state.max_lod) Unsupported("a sampler whose least LOD is above its greatest");
  if (std::ranges::count(state.address, kMirrorClampToEdge) != 0 && !context.features.v12.samplerMirrorClampToEdge) {
    Unsupported("the device lacks samplerMirrorClampToEdge");
  }
  const auto clamps = [&](size_t axis) {
    return state.address[axis] == kClampToEdge || state.address[axis] == kClampToBorder;
  };
  if (state.unnormalized && (needs_normalized || state.min_filter != state.mag_filter || !clamps(0) || !clamps(1) ||
                             state.mip_filter != Filter::kNearest || state.min_lod != 0 || state.max_lod != 0)) {
    Unsupported("a sampler, an image or an instruction that Vulkan does not allow with unnormalized coordinates");
  }
}

}  // namespace shrike::validate::vulkan

// Besides Vulkan's rules of valid usage, this keeps to those of "Instruction/Sampler/Image View Validation", under
// which a descriptor that does not suit its instruction gives undefined values.
#include "oracle/vulkan/descriptors.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "runtime/image/layout.h"

namespace shrike::oracle::vulkan {
namespace {

// Drivers keep tables that are indexed by the binding's number.
constexpr uint32_t kMaxBindingNumber = 65535;

std::span<const Descriptor> ElementsOf(const Job& job, const BindingPoint& point, const Binding& binding) {
  const std::span<const Descriptor> elements = std::ranges::equal_range(
      job.descriptors, point, {}, [](const Descriptor& one) { return BindingPoint{one.set, one.binding}; });
  if (elements.size() < binding.count) {
    Unsupported("{} has {} of the {} descriptors that a Vulkan device needs", point.Describe(), elements.size(),
                binding.count);
  }
  return binding.runtime_array ? elements : elements.first(binding.count);
}

void CheckAlignment(std::string_view name, uint32_t offset, uint64_t alignment) {
  if (offset % alignment != 0) Unsupported("an offset of {}; the device's {} is {}", offset, name, alignment);
}

// A storage image is one level.
ImageState StateOf(const Binding& binding, const Descriptor& descriptor) {
  ImageState state = *descriptor.image;
  if (binding.view->storage) state.levels = 1;
  return state;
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

class Binder {
 public:
  Binder(Session& session, const Job& job, const Bindings& bindings)
      : session_(session), context_(session.context()), vk_(context_.vk), job_(job), bindings_(bindings) {}

  BoundLayout Bind(VkPipelineBindPoint bind_point) {
    CheckCounts();
    const std::vector<VkDescriptorSetLayout> layouts = MakeSetLayouts();
    const VkPushConstantRange pushed = {VK_SHADER_STAGE_ALL, 0, bindings_.push_constant_bytes};
    CheckLimit("maxPushConstantsSize", pushed.size, context_.limits().maxPushConstantsSize);
    bound_.key.push_back(pushed.size);
    bound_.layout = session_.Make(vk_.CreatePipelineLayout, vk_.DestroyPipelineLayout,
                                  {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                   .setLayoutCount = static_cast<uint32_t>(layouts.size()),
                                   .pSetLayouts = layouts.data(),
                                   .pushConstantRangeCount = pushed.size != 0,
                                   .pPushConstantRanges = &pushed});
    if (pushed.size != 0) {
      Bytes bytes = job_.push_constants ? job_.contents[*job_.push_constants] : Bytes();
      bytes.resize(pushed.size);
      vk_.CmdPushConstants(session_.commands(), bound_.layout, pushed.stageFlags, 0, pushed.size, bytes.data());
    }
    if (layouts.empty()) return bound_;

    const std::vector<VkDescriptorSet> sets = AllocateSets(layouts);
    for (const auto& [point, binding] : bindings_.points) {
      for (const Descriptor& element : ElementsOf(job_, point, binding)) {
        Unwrap(Guard([&] { Write(sets[point.set], binding, element); }), point.Describe());
      }
    }
    vk_.CmdBindDescriptorSets(session_.commands(), bind_point, bound_.layout, 0, sets.size(), sets.data(), 0, nullptr);
    return bound_;
  }

 private:
  // The bytes of a buffer or a storage image.
  struct Claim {
    uint64_t start = 0;
    uint64_t end = 0;
    std::optional<ImageState> image;

    bool operator==(const Claim&) const = default;
  };

  // The stages are counted together, which asks a little more than Vulkan does.
  void CheckCounts() {
    const VkPhysicalDeviceLimits& limits = context_.limits();
    const VkPhysicalDeviceFeatures& features = context_.features.v10.features;
    uint64_t total = job_.attachments.size();
    for (const auto& [point, binding] : bindings_.points) {
      CheckLimit("maxBoundDescriptorSets", point.set + uint64_t{1}, limits.maxBoundDescriptorSets);
      if (point.binding > kMaxBindingNumber) Unsupported("a binding past {} on a Vulkan device", kMaxBindingNumber);
      const size_t count = ElementsOf(job_, point, binding).size();
      counts_[binding.Type()] += count;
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
      for (const VkDescriptorType type : types) sum += counts_.contains(type) ? counts_[type] : 0;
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
    CheckLimit("maxPerSetDescriptors", total, context_.properties.v11.maxPerSetDescriptors);
  }

  std::vector<VkDescriptorSetLayout> MakeSetLayouts() {
    std::vector<std::vector<VkDescriptorSetLayoutBinding>> sets;
    for (const auto& [point, binding] : bindings_.points) {
      const auto count = static_cast<uint32_t>(ElementsOf(job_, point, binding).size());
      sets.resize(point.set + 1);
      sets.back().push_back({point.binding, binding.Type(), count, binding.stages, nullptr});
      // The shaders decide all else.
      bound_.key.push_back(count);
    }
    std::vector<VkDescriptorSetLayout> layouts(sets.size());
    for (size_t i = 0; i < sets.size(); ++i) {
      layouts[i] = session_.Make(vk_.CreateDescriptorSetLayout, vk_.DestroyDescriptorSetLayout,
                                 {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                  .bindingCount = static_cast<uint32_t>(sets[i].size()),
                                  .pBindings = sets[i].data()});
    }
    return layouts;
  }

  std::vector<VkDescriptorSet> AllocateSets(const std::vector<VkDescriptorSetLayout>& layouts) {
    std::vector<VkDescriptorPoolSize> sizes;
    sizes.reserve(counts_.size());
    for (const auto& [type, count] : counts_) sizes.push_back({type, count});
    const auto set_count = static_cast<uint32_t>(layouts.size());
    const VkDescriptorSetAllocateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
        .descriptorPool = session_.Make(vk_.CreateDescriptorPool, vk_.DestroyDescriptorPool,
                                        {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                         .maxSets = set_count,
                                         .poolSizeCount = static_cast<uint32_t>(sizes.size()),
                                         .pPoolSizes = sizes.data()}),
        .descriptorSetCount = set_count,
        .pSetLayouts = layouts.data()};
    std::vector<VkDescriptorSet> sets(set_count);
    Check(vk_.AllocateDescriptorSets(context_.device, &info, sets.data()), "preparing");
    return sets;
  }

  void Write(VkDescriptorSet set, const Binding& binding, const Descriptor& descriptor) {
    VkDescriptorBufferInfo range = {};
    VkDescriptorImageInfo picture = {.imageLayout = kImageLayout};
    VkBufferView texels = VK_NULL_HANDLE;
    if (binding.buffer) range = BufferRange(binding, descriptor);
    if (binding.view) {
      CheckView(context_, binding, descriptor);
      if (binding.view->dim == ImageDim::kBuffer) {
        texels = TexelView(binding, descriptor);
      } else {
        picture.imageView = ImageView(binding, descriptor);
      }
    }
    if (binding.sampler) picture.sampler = Sampler(binding, descriptor);
    const VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                        .dstSet = set,
                                        .dstBinding = descriptor.binding,
                                        .dstArrayElement = descriptor.element,
                                        .descriptorCount = 1,
                                        .descriptorType = binding.Type(),
                                        .pImageInfo = &picture,
                                        .pBufferInfo = &range,
                                        .pTexelBufferView = &texels};
    vk_.UpdateDescriptorSets(context_.device, 1, &write, 0, nullptr);
  }

  // An image has a layout of the driver's own, so nothing else can see what is stored in it.
  void Stake(MemoryId memory, const Claim& claim) {
    std::vector<Claim>& others = claims_[memory];
    for (const Claim& other : others) {
      if (other == claim) return;
      if ((claim.image || other.image) && claim.start < other.end && other.start < claim.end) {
        Unsupported("a storage image that shares bytes with a buffer or another image");
      }
    }
    others.push_back(claim);
  }

  void StakeBuffer(const Descriptor& descriptor) {
    Stake(*descriptor.memory, {descriptor.offset, uint64_t{descriptor.offset} + descriptor.size, std::nullopt});
  }

  VkDescriptorBufferInfo BufferRange(const Binding& binding, const Descriptor& descriptor) {
    const VkPhysicalDeviceLimits& limits = context_.limits();
    if (!descriptor.memory || descriptor.size == 0) Unsupported("a buffer without bytes");
    uint32_t size = descriptor.size;
    if (binding.buffer == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER) {
      CheckAlignment("minStorageBufferOffsetAlignment", descriptor.offset, limits.minStorageBufferOffsetAlignment);
      CheckLimit("maxStorageBufferRange", size, limits.maxStorageBufferRange);
    } else {
      CheckAlignment("minUniformBufferOffsetAlignment", descriptor.offset, limits.minUniformBufferOffsetAlignment);
      CheckLimit("maxUniformBufferRange", binding.block_bytes, limits.maxUniformBufferRange);
      size = std::min(size, limits.maxUniformBufferRange);
    }
    StakeBuffer(descriptor);
    return {session_.Buffer(*descriptor.memory), descriptor.offset, size};
  }

  VkBufferView TexelView(const Binding& binding, const Descriptor& descriptor) {
    const VkPhysicalDeviceLimits& limits = context_.limits();
    CheckAlignment("minTexelBufferOffsetAlignment", descriptor.offset, limits.minTexelBufferOffsetAlignment);
    CheckLimit("maxTexelBufferElements", descriptor.image->extent[0], limits.maxTexelBufferElements);
    StakeBuffer(descriptor);
    const VkBufferUsageFlagBits usage =
        binding.view->storage ? VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT : VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT;
    return session_.Make(vk_.CreateBufferView, vk_.DestroyBufferView,
                         {.sType = VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO,
                          .buffer = session_.TexelBuffer(*descriptor.memory, usage),
                          .format = static_cast<VkFormat>(descriptor.image->format),
                          .offset = descriptor.offset,
                          .range = image::ImageBytes(*descriptor.image)});
  }

  VkImageView ImageView(const Binding& binding, const Descriptor& descriptor) {
    const ImageState state = StateOf(binding, descriptor);
    const bool storage = binding.view->storage;
    if (storage) {
      Stake(*descriptor.memory, {descriptor.offset, uint64_t{descriptor.offset} + image::ImageBytes(state), state});
    }
    return session_.Image(*descriptor.memory, descriptor.offset, state,
                          storage ? VK_IMAGE_USAGE_STORAGE_BIT : VK_IMAGE_USAGE_SAMPLED_BIT, binding.view->arrayed);
  }

  VkSampler Sampler(const Binding& binding, const Descriptor& descriptor) {
    if (!binding.sampled.empty() && !descriptor.sampler) Unsupported("the descriptor has no sampler");
    // Any sampler will do if nothing samples with it.
    const SamplerState state = binding.sampled.empty() ? SamplerState{} : *descriptor.sampler;
    const bool linear =
        std::ranges::count(std::array{state.mag_filter, state.min_filter, state.mip_filter}, Filter::kLinear) != 0;
    bool needs_normalized = binding.needs_normalized;
    // Whether the images' texels are integers.
    std::set<bool> integers;
    for (const BindingPoint& point : binding.sampled) {
      const Binding& sampled = bindings_.points.at(point);
      for (const Descriptor& element :
           &sampled == &binding ? std::span(&descriptor, 1) : ElementsOf(job_, point, sampled)) {
        CheckView(context_, sampled, element);
        const ImageState& picture = *element.image;
        if (binding.compares) {
          context_.RequireFormat(picture.format, false, SHRIKE_FORMAT_FEATURE(SAMPLED_IMAGE_DEPTH_COMPARISON));
        } else if (linear) {
          context_.RequireFormat(picture.format, false, SHRIKE_FORMAT_FEATURE(SAMPLED_IMAGE_FILTER_LINEAR));
        }
        needs_normalized |= picture.dim > ImageDim::k2D || picture.levels > 1 || sampled.view->arrayed;
      }
      integers.insert(sampled.view->kind != TexelKind::kFloat);
    }
    CheckSampler(context_, state, needs_normalized);
    if (integers.size() > 1 && std::ranges::count(state.address, AddressMode::kClampToBorder) != 0) {
      Unsupported("one sampler's border for both floats and integers");
    }
    // Our enumerations are in Vulkan's order, where each border colour is a float and then an integer.
    return session_.Make(
        vk_.CreateSampler, vk_.DestroySampler,
        {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
         .magFilter = static_cast<VkFilter>(state.mag_filter),
         .minFilter = static_cast<VkFilter>(state.min_filter),
         .mipmapMode = static_cast<VkSamplerMipmapMode>(state.mip_filter),
         .addressModeU = static_cast<VkSamplerAddressMode>(state.address[0]),
         .addressModeV = static_cast<VkSamplerAddressMode>(state.address[1]),
         .addressModeW = static_cast<VkSamplerAddressMode>(state.address[2]),
         .mipLodBias = state.lod_bias,
         .compareEnable = binding.compares,
         .compareOp = static_cast<VkCompareOp>(state.compare),
         .minLod = state.min_lod,
         .maxLod = state.max_lod,
         .borderColor = static_cast<VkBorderColor>(2 * std::to_underlying(state.border) + integers.count(true)),
         .unnormalizedCoordinates = state.unnormalized});
  }

  Session& session_;
  const Context& context_;
  const Api& vk_;
  const Job& job_;
  const Bindings& bindings_;
  BoundLayout bound_;
  std::map<VkDescriptorType, uint32_t> counts_;
  std::map<MemoryId, std::vector<Claim>> claims_;
};

}  // namespace

BoundLayout BindResources(Session& session, const Job& job, const Bindings& bindings, VkPipelineBindPoint point) {
  return Binder(session, job, bindings).Bind(point);
}

}  // namespace shrike::oracle::vulkan

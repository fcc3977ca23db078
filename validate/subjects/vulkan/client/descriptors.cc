#include "validate/subjects/vulkan/client/descriptors.h"

#include <algorithm>
#include <utility>

#include "runtime/image/layout.h"
#include "validate/subjects/vulkan/client/descriptor_rules.h"

namespace shrike::validate::vulkan {
namespace {

void CheckAlignment(std::string_view name, uint32_t offset, uint64_t alignment) {
  if (offset % alignment != 0) Unsupported("an offset of {}; the device's {} is {}", offset, name, alignment);
}

// A storage image is one level.
ImageState StateOf(const Binding& binding, const Descriptor& descriptor) {
  ImageState state = *descriptor.image;
  if (binding.view->storage) state.levels = 1;
  return state;
}

class Binder {
 public:
  Binder(Session& session, const Job& job, const Bindings& bindings)
      : session_(session), context_(session.context()), vk_(context_.vk), job_(job), bindings_(bindings) {}

  BoundLayout Bind(VkPipelineBindPoint bind_point) {
    const DescriptorCounts counts = CountDescriptors(context_, job_, bindings_);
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

    const std::vector<VkDescriptorSet> sets = AllocateSets(layouts, counts);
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

  std::vector<VkDescriptorSet> AllocateSets(const std::vector<VkDescriptorSetLayout>& layouts,
                                            const DescriptorCounts& counts) {
    std::vector<VkDescriptorPoolSize> sizes;
    sizes.reserve(counts.size());
    for (const auto& [type, count] : counts) sizes.push_back({type, count});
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
  std::map<MemoryId, std::vector<Claim>> claims_;
};

}  // namespace

BoundLayout BindResources(Session& session, const Job& job, const Bindings& bindings, VkPipelineBindPoint point) {
  return Binder(session, job, bindings).Bind(point);
}

}  // namespace shrike::validate::vulkan

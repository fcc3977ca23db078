#include "validate/subjects/vulkan/client/session.h"

#include <algorithm>
#include <bit>

#include "runtime/base/error.h"
#include "runtime/image/layout.h"

namespace shrike::validate::vulkan {
namespace {

VkImageSubresourceRange WholeImage(const ImageState& state) {
  const bool depth = image::FindFormat(state.format)->depth;
  return {depth ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT, 0, state.levels, 0, state.layers};
}

VkImageViewType ViewShape(ImageDim dim, bool arrayed) {
  if (dim == ImageDim::k1D) return arrayed ? VK_IMAGE_VIEW_TYPE_1D_ARRAY : VK_IMAGE_VIEW_TYPE_1D;
  if (dim == ImageDim::k2D) return arrayed ? VK_IMAGE_VIEW_TYPE_2D_ARRAY : VK_IMAGE_VIEW_TYPE_2D;
  if (dim == ImageDim::kCube) return arrayed ? VK_IMAGE_VIEW_TYPE_CUBE_ARRAY : VK_IMAGE_VIEW_TYPE_CUBE;
  return VK_IMAGE_VIEW_TYPE_3D;
}

void CheckDepths(const image::FormatInfo& format, ByteSpan bytes) {
  for (size_t at = 0; format.name == "D32_SFLOAT" && at < bytes.size(); at += 4) {
    const auto depth = std::bit_cast<float>(static_cast<uint32_t>(LoadBits(bytes, at, 4)));
    if (!(depth >= 0 && depth <= 1)) Unsupported("a depth of {}; a device's are from 0 to 1", depth);
  }
}

}  // namespace

Session::Objects::~Objects() {
  for (; !destructors.empty(); destructors.pop_back()) destructors.back()();
}

Session::Session(const Context& context, Contents& contents) : context_(context), contents_(contents) {
  const Api& vk = context.vk;
  const VkCommandBufferAllocateInfo allocation = {
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
      .commandPool =
          Make(vk.CreateCommandPool, vk.DestroyCommandPool,
               {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, .queueFamilyIndex = context.queue_family}),
      .commandBufferCount = 1};
  Check(vk.AllocateCommandBuffers(context.device, &allocation, &commands_), "preparing");
  const VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  Check(vk.BeginCommandBuffer(commands_, &begin), "preparing");
}

VkDeviceMemory Session::Allocate(const VkMemoryRequirements& needs, VkMemoryPropertyFlags flags) {
  CheckLimit("maxMemoryAllocationCount", ++allocations_, context_.limits().maxMemoryAllocationCount);
  CheckLimit("maxMemoryAllocationSize", needs.size, context_.properties.v11.maxMemoryAllocationSize);
  const VkPhysicalDeviceMemoryProperties& memory = context_.properties.memory;
  for (uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
    if ((needs.memoryTypeBits >> type & 1) == 0 || (memory.memoryTypes[type].propertyFlags & flags) != flags) continue;
    return Make(
        context_.vk.AllocateMemory, context_.vk.FreeMemory,
        {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, .allocationSize = needs.size, .memoryTypeIndex = type});
  }
  Unsupported("the device has no suitable type of memory");
}

Session::Mapping Session::MakeBuffer(size_t size) {
  constexpr VkBufferUsageFlags kEveryUsage =
      VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT | VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT |
      VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
      VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_INDEX_BUFFER_BIT | VK_BUFFER_USAGE_VERTEX_BUFFER_BIT;
  const Api& vk = context_.vk;
  size = std::max<size_t>(size, 4);
  VkBuffer buffer = Make(vk.CreateBuffer, vk.DestroyBuffer,
                         {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size, .usage = kEveryUsage});
  VkMemoryRequirements needs;
  vk.GetBufferMemoryRequirements(context_.device, buffer, &needs);
  VkDeviceMemory memory = Allocate(needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
  Check(vk.BindBufferMemory(context_.device, buffer, memory, 0), "preparing");
  void* bytes = nullptr;
  Check(vk.MapMemory(context_.device, memory, 0, VK_WHOLE_SIZE, 0, &bytes), "preparing");
  std::fill_n(static_cast<uint8_t*>(bytes), size, 0);
  return {buffer, memory, size, static_cast<uint8_t*>(bytes)};
}

VkBuffer Session::Buffer(MemoryId memory) {
  if (!buffers_.contains(memory)) {
    const Mapping mapping = buffers_[memory] = MakeBuffer(contents_[memory].size());
    std::ranges::copy(contents_[memory], mapping.bytes);
  }
  return buffers_[memory].buffer;
}

VkBuffer Session::TexelBuffer(MemoryId memory, VkBufferUsageFlagBits usage) {
  Buffer(memory);
  const Mapping& mapping = buffers_[memory];
  VkBuffer alias = Make(context_.vk.CreateBuffer, context_.vk.DestroyBuffer,
                        {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = mapping.size, .usage = usage});
  Check(context_.vk.BindBufferMemory(context_.device, alias, mapping.memory, 0), "preparing");
  return alias;
}

VkImage Session::MakeImage(const ImageState& state, VkImageUsageFlags usage) {
  const Api& vk = context_.vk;
  const std::string_view format = image::FindFormat(state.format)->name;
  if (format.contains("S8")) Unsupported("a stencil format on a Vulkan device");
  const VkImageCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
      .flags = state.dim == ImageDim::kCube ? VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT : VkImageCreateFlags{},
      .imageType = static_cast<VkImageType>(image::AxisCount(state.dim) - 1),
      .format = static_cast<VkFormat>(state.format),
      .extent = {state.extent[0], state.extent[1], state.extent[2]},
      .mipLevels = state.levels,
      .arrayLayers = state.layers,
      .samples = VK_SAMPLE_COUNT_1_BIT,
      .usage = usage | VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT};
  VkImageFormatProperties most = {};
  if (vk.GetPhysicalDeviceImageFormatProperties(context_.physical, info.format, info.imageType, info.tiling, info.usage,
                                                info.flags, &most) != VK_SUCCESS) {
    Unsupported("the device lacks images of this shape in the format {}", format);
  }
  CheckLimit("largest image width", info.extent.width, most.maxExtent.width);
  CheckLimit("largest image height", info.extent.height, most.maxExtent.height);
  CheckLimit("largest image depth", info.extent.depth, most.maxExtent.depth);
  CheckLimit("maxMipLevels", state.levels, most.maxMipLevels);
  CheckLimit("maxArrayLayers", state.layers, most.maxArrayLayers);
  VkImage image = Make(vk.CreateImage, vk.DestroyImage, info);
  VkMemoryRequirements needs;
  vk.GetImageMemoryRequirements(context_.device, image, &needs);
  Check(vk.BindImageMemory(context_.device, image, Allocate(needs, 0), 0), "preparing");
  return image;
}

void Session::Upload(PlacedImage& placed) {
  const ImageState& state = placed.state;
  const image::FormatInfo& format = *image::FindFormat(state.format);
  const VkImageSubresourceRange whole = WholeImage(state);
  std::span<uint8_t> rest = std::span(contents_[placed.memory]).subspan(placed.offset, image::ImageBytes(state));
  CheckDepths(format, rest);
  size_t staged = 0;
  for (uint32_t level = 0; level < state.levels; ++level) {
    const auto [width, height, depth] = image::LevelExtent(state, level);
    const size_t texels = size_t{width} * height * depth * state.layers;
    placed.copies.push_back({.bufferOffset = staged,
                             .imageSubresource = {whole.aspectMask, level, 0, state.layers},
                             .imageExtent = {width, height, depth}});
    placed.levels.push_back(rest.first(texels * format.bytes));
    rest = rest.subspan(texels * format.bytes);
    // A level starts at a multiple of both four bytes and a texel.
    staged += (texels + 3) / 4 * 4 * format.bytes;
  }
  placed.staging = MakeBuffer(staged);
  for (uint32_t level = 0; level < state.levels; ++level) {
    std::ranges::copy(placed.levels[level], placed.staging.bytes + placed.copies[level].bufferOffset);
  }
  const VkImageMemoryBarrier transition = {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                           .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                                           .newLayout = kImageLayout,
                                           .image = placed.image,
                                           .subresourceRange = whole};
  context_.vk.CmdPipelineBarrier(commands_, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0,
                                 nullptr, 0, nullptr, 1, &transition);
  context_.vk.CmdCopyBufferToImage(commands_, placed.staging.buffer, placed.image, kImageLayout, state.levels,
                                   placed.copies.data());
}

VkImageView Session::Image(MemoryId memory, uint32_t offset, const ImageState& state, VkImageUsageFlagBits usage,
                           bool arrayed) {
  auto placed = std::ranges::find_if(images_, [&](const PlacedImage& other) {
    return other.memory == memory && other.offset == offset && other.state == state && other.usage == usage;
  });
  if (placed == images_.end()) {
    placed = images_.insert(
        placed, {.memory = memory, .offset = offset, .state = state, .usage = usage, .image = MakeImage(state, usage)});
    Upload(*placed);
  }
  VkImageSubresourceRange range = WholeImage(state);
  if (!arrayed) range.layerCount = state.dim == ImageDim::kCube ? 6 : 1;
  return Make(context_.vk.CreateImageView, context_.vk.DestroyImageView,
              {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
               .image = placed->image,
               .viewType = ViewShape(state.dim, arrayed),
               .format = static_cast<VkFormat>(state.format),
               .subresourceRange = range});
}

void Session::Barrier() {
  const VkMemoryBarrier barrier = {
      .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
      .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
      .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT | VK_ACCESS_HOST_READ_BIT};
  context_.vk.CmdPipelineBarrier(commands_, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                                 VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &barrier, 0,
                                 nullptr, 0, nullptr);
}

void Session::Submit() {
  const Api& vk = context_.vk;
  std::erase_if(images_, [](const PlacedImage& placed) { return placed.usage == VK_IMAGE_USAGE_SAMPLED_BIT; });
  Barrier();
  for (const PlacedImage& placed : images_) {
    vk.CmdCopyImageToBuffer(commands_, placed.image, kImageLayout, placed.staging.buffer, placed.state.levels,
                            placed.copies.data());
  }
  Barrier();
  Check(vk.EndCommandBuffer(commands_), "running");
  const VkSubmitInfo submit = {
      .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands_};
  Check(vk.QueueSubmit(context_.queue, 1, &submit, VK_NULL_HANDLE), "running");
  Check(vk.QueueWaitIdle(context_.queue), "running");

  for (const auto& [memory, mapping] : buffers_) {
    std::copy_n(mapping.bytes, contents_[memory].size(), contents_[memory].begin());
  }
  for (const PlacedImage& placed : images_) {
    for (uint32_t level = 0; level < placed.state.levels; ++level) {
      const std::span<uint8_t> bytes = placed.levels[level];
      std::copy_n(placed.staging.bytes + placed.copies[level].bufferOffset, bytes.size(), bytes.begin());
    }
  }
}

}  // namespace shrike::validate::vulkan

// The objects and the commands of one job, and the movement of its memories to the device and back.
#pragma once

#include <functional>
#include <map>
#include <type_traits>
#include <vector>

#include "runtime/device/case.h"
#include "validate/subjects/vulkan/client/context.h"

namespace shrike::validate::vulkan {

// Every image is in this layout.
inline constexpr VkImageLayout kImageLayout = VK_IMAGE_LAYOUT_GENERAL;

class Session {
 public:
  Session(const Context& context, Contents& contents);

  const Context& context() const { return context_; }
  VkCommandBuffer commands() const { return commands_; }

  // The object lives as long as the session.
  template <typename Handle, typename Info>
  Handle Make(VkResult (*create)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
              void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks*), const std::type_identity_t<Info>& info) {
    Handle handle = VK_NULL_HANDLE;
    Check(create(context_.device, &info, nullptr, &handle), "preparing");
    objects_.destructors.emplace_back([=, device = context_.device] { destroy(device, handle, nullptr); });
    return handle;
  }

  // The one buffer that holds a memory.
  VkBuffer Buffer(MemoryId memory);
  // Another on the same bytes. A view's format must suit every usage of its buffer, so this has only one.
  VkBuffer TexelBuffer(MemoryId memory, VkBufferUsageFlagBits usage);
  VkBuffer ZeroBuffer(size_t size) { return MakeBuffer(size).buffer; }
  // A view of the one image with these bytes, this state and this usage.
  VkImageView Image(MemoryId memory, uint32_t offset, const ImageState& state, VkImageUsageFlagBits usage,
                    bool arrayed);

  // Orders all commands before it ahead of all after it, and of the host.
  void Barrier();
  // Runs the commands, and leaves in the memories what the buffers and the writable images then hold.
  void Submit();

 private:
  struct Objects {
    ~Objects();
    std::vector<std::function<void()>> destructors;
  };

  struct Mapping {
    VkBuffer buffer = VK_NULL_HANDLE;
    VkDeviceMemory memory = VK_NULL_HANDLE;
    size_t size = 0;
    uint8_t* bytes = nullptr;
  };

  struct PlacedImage {
    MemoryId memory = 0;
    uint32_t offset = 0;
    ImageState state;
    VkImageUsageFlagBits usage = VK_IMAGE_USAGE_SAMPLED_BIT;
    VkImage image = VK_NULL_HANDLE;
    Mapping staging;
    // For each level, its place in `staging` and its bytes in the memory.
    std::vector<VkBufferImageCopy> copies;
    std::vector<std::span<uint8_t>> levels;
  };

  VkDeviceMemory Allocate(const VkMemoryRequirements& needs, VkMemoryPropertyFlags flags);
  Mapping MakeBuffer(size_t size);
  VkImage MakeImage(const ImageState& state, VkImageUsageFlags usage);
  void Upload(PlacedImage& placed);

  const Context& context_;
  Contents& contents_;
  Objects objects_;
  VkCommandBuffer commands_ = VK_NULL_HANDLE;
  uint32_t allocations_ = 0;
  std::map<MemoryId, Mapping> buffers_;
  std::vector<PlacedImage> images_;
};

}  // namespace shrike::validate::vulkan

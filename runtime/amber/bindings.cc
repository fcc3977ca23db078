#include "runtime/amber/bindings.h"

#include <algorithm>
#include <utility>

#include "runtime/amber/tokens.h"
#include "runtime/image/layout.h"

namespace shrike::amber {
namespace {

// A shader may read push constants that the script did not set. They are zero.
constexpr size_t kPushConstantBytes = 256;

void ViewRange(const Resource& resource, const Buffer& buffer, Descriptor& descriptor) {
  const uint64_t size = buffer.bytes.size();
  if (resource.offset + resource.range.value_or(0) > size) {
    Reject("the range of a descriptor passes the {} bytes of {}", size, Quote(buffer.name));
  }
  descriptor.offset = resource.offset;
  descriptor.size = resource.range.value_or(size - resource.offset);
}

void ViewImage(const Resource& resource, const Buffer& buffer, Descriptor& descriptor) {
  ImageState view = buffer.image;
  if (resource.kind == Resource::Kind::kTexelBuffer) {
    const uint32_t texels = buffer.bytes.size() / buffer.type->format->bytes;
    view = {.format = view.format, .dim = ImageDim::kBuffer, .extent = {texels, 1, 1}};
  }
  Unwrap(image::CheckImage(view), Quote(buffer.name));
  if (image::ImageBytes(view) > buffer.bytes.size())
    Reject("{} is bound as an image, but has no size", Quote(buffer.name));
  if (resource.base_level >= view.levels) Reject("{} has no level {}", Quote(buffer.name), resource.base_level);
  descriptor.offset = LevelOffset(view, resource.base_level);
  view.extent = image::LevelExtent(view, resource.base_level);
  view.levels -= resource.base_level;
  descriptor.size = image::ImageBytes(view);
  descriptor.image = view;
}

}  // namespace

Bindings::Bindings(const Pipeline& pipeline, std::span<const Buffer> buffers) : pipeline_(pipeline) {
  for (const auto& [place, elements] : pipeline.bindings) {
    for (uint32_t element = 0; element < elements.size(); ++element) {
      const Resource& resource = elements[element];
      Descriptor& descriptor = resources_.descriptors.emplace_back(
          Descriptor{.set = place.first, .binding = place.second, .element = element, .sampler = resource.sampler});
      if (resource.kind == Resource::Kind::kSampler) continue;
      const Buffer& buffer = buffers[resource.buffer];
      if (!memories_.contains(resource.buffer)) memories_[resource.buffer] = resources_.AddMemory(buffer.bytes);
      descriptor.memory = memories_[resource.buffer];
      (resource.kind == Resource::Kind::kBuffer ? ViewRange : ViewImage)(resource, buffer, descriptor);
    }
  }
  if (pipeline.push_constants) {
    Bytes bytes = buffers[*pipeline.push_constants].bytes;
    bytes.resize(std::max(bytes.size(), kPushConstantBytes));
    resources_.push_constants = resources_.AddMemory(std::move(bytes));
  }
}

void Bindings::WriteBack(std::span<Buffer> buffers) {
  for (const auto& [location, attachment] : pipeline_.attachments) memories_.erase(attachment.buffer);
  for (const auto& [buffer, memory] : memories_) buffers[buffer].bytes = std::move(resources_.contents[memory]);
}

uint32_t LevelOffset(ImageState image, uint32_t level) {
  image.levels = level;
  return level == 0 ? 0 : image::ImageBytes(image);
}

}  // namespace shrike::amber

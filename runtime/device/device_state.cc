#include "runtime/device/device_state.h"

#include <algorithm>

#include "runtime/device/stage.h"

namespace shrike {
namespace {

// The entries of the layout whose bindings are marked, or the others.
std::vector<LayoutEntry> LayoutPart(const DeviceState& state, bool marked) {
  std::vector<BindingId> bindings = state.MarkedBindings();
  std::ranges::sort(bindings);
  std::vector<LayoutEntry> part;
  for (const LayoutEntry& entry : state.layout) {
    if (std::ranges::binary_search(bindings, entry.where) == marked) part.push_back(entry);
  }
  return part;
}

}  // namespace

uint32_t SlotOf(std::span<const uint32_t> slots, uint32_t location) {
  return location < slots.size() ? slots[location] : location;
}

uint32_t SlotOffset(std::span<const uint32_t> slots, uint32_t offset) {
  return offset < kBuiltInBytes ? offset : LocationOffset(SlotOf(slots, (offset - kBuiltInBytes) / 16)) + offset % 16;
}

std::vector<BindingId> DeviceState::MarkedBindings() const {
  std::vector<BindingId> marked;
  const auto add = [&](const auto& entries) {
    for (const auto& entry : entries) marked.push_back(entry.where);
  };
  add(textures);
  add(multisampled_images);
  add(counters);
  add(dynamic_buffers);
  return marked;
}

std::vector<LayoutEntry> DeviceState::MovableLayout() const { return LayoutPart(*this, /*marked=*/false); }

DeviceState DeviceState::Without(StateKind kind) const {
  DeviceState rest = *this;
  switch (kind) {
    case StateKind::kClipPlanes:
      rest.clip_planes = 0;
      break;
    case StateKind::kTwoSidedColors:
      rest.two_sided_colors.clear();
      break;
    case StateKind::kAttachments:
      rest.attachments.clear();
      break;
    case StateKind::kVertexFormats:
      rest.vertex_formats.clear();
      break;
    case StateKind::kTextures:
      rest.textures.clear();
      break;
    case StateKind::kMultisampledImages:
      rest.multisampled_images.clear();
      break;
    case StateKind::kCounters:
      rest.counters.clear();
      break;
    case StateKind::kDynamicBuffers:
      rest.dynamic_buffers.clear();
      break;
    case StateKind::kLayout:
      rest.layout = LayoutPart(*this, /*marked=*/true);
      break;
    case StateKind::kPushConstants:
      rest.push_constants = false;
      break;
    case StateKind::kSlotMap:
      for (VertexFormat& format : rest.vertex_formats) format.location = SlotOf(slot_map.inputs, format.location);
      for (TwoSidedColor& color : rest.two_sided_colors) {
        color = {SlotOf(slot_map.inputs, color.front), SlotOf(slot_map.inputs, color.back)};
      }
      rest.slot_map = {};
      break;
  }
  return rest;
}

}  // namespace shrike

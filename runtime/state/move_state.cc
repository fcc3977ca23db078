// What a driver does to its resources once a pass has taken over some state.
#include <map>
#include <utility>

#include "runtime/image/layout.h"
#include "runtime/state/access.h"
#include "runtime/state/device.h"

namespace shrike::state {
namespace {

void TileSamples(Case& launch, Descriptor& descriptor, const MultisampledImage& tiling) {
  const ImageState before = descriptor.image.value();
  const auto [width, height, depth] = before.extent;
  ImageState after = before;
  after.samples = 1;
  after.extent = {width * tiling.tile_width, height * tiling.tile_height, depth};
  const size_t texel_bytes = image::FindFormat(before.format)->bytes;
  const ByteSpan from = BytesOf(launch, descriptor);
  Bytes to(from.begin(), from.end());
  for (size_t i = 0; i < image::ImageBytes(before) / texel_bytes; ++i) {
    const size_t sample = i % before.samples;
    const size_t pixel = i / before.samples;
    // Rows go on through the layers.
    const size_t row = pixel / width * tiling.tile_height + sample / tiling.tile_width;
    const size_t column = pixel % width * tiling.tile_width + sample % tiling.tile_width;
    std::ranges::copy(from.subspan(i * texel_bytes, texel_bytes), &to[(row * after.extent[0] + column) * texel_bytes]);
  }
  descriptor.image = after;
  descriptor.offset = 0;
  descriptor.memory = launch.AddMemory(std::move(to));
}

// The shader adds the offset now, so the descriptor must reach that much further.
void ExtendDynamicBuffers(Case& launch) {
  uint32_t index = 0;
  for (const DynamicBuffer& buffer : launch.state->dynamic_buffers) {
    for (Descriptor& descriptor : DescriptorsOf(launch, buffer.where)) {
      descriptor.size += DriverWord(launch, driver_binding::kDynamicOffsets, index++);
    }
  }
}

// Places in a table that nothing fills hold empty descriptors.
void FillTables(Case& launch) {
  const uint32_t set = launch.state->driver_set;
  std::map<std::array<uint32_t, 3>, Descriptor> places;
  for (const Descriptor& d : launch.descriptors) places[{d.set, d.binding, d.element}] = d;
  std::map<uint32_t, uint32_t> lengths;
  for (const LayoutEntry& entry : launch.state->MovableLayout()) {
    const uint32_t table = driver_binding::kFirstTable + entry.table;
    lengths[table] = std::max(lengths[table], entry.first + entry.count);
    for (const Descriptor& d : DescriptorsOf(launch, entry.where)) {
      places.erase({d.set, d.binding, d.element});
      places[{set, table, entry.first + d.element}] = d;
    }
  }
  for (const auto& [table, length] : lengths) {
    for (uint32_t element = 0; element < length; ++element) places.try_emplace({set, table, element});
  }
  launch.descriptors.clear();
  for (auto& [place, descriptor] : places) {
    descriptor.set = place[0];
    descriptor.binding = place[1];
    descriptor.element = place[2];
    launch.descriptors.push_back(descriptor);
  }
}

void BindPushConstants(Case& launch) {
  const MemoryId memory = std::exchange(launch.push_constants, std::nullopt).value();
  launch.descriptors.push_back({.set = launch.state->driver_set,
                                .binding = driver_binding::kPushConstants,
                                .memory = memory,
                                .size = static_cast<uint32_t>(launch.contents[memory].size())});
  SortDescriptors(launch);
}

}  // namespace

std::vector<MappedTable> MappedTables(const Case& launch, const SlotMap& map) {
  std::vector<MappedTable> tables;
  if (launch.inputs) tables.push_back({*launch.inputs, map.inputs});
  if (launch.vertex_inputs) tables.push_back({*launch.vertex_inputs, map.vertex_inputs});
  if (launch.outputs) tables.push_back({*launch.outputs, map.outputs});
  if (launch.emitted) tables.push_back({*launch.emitted, map.outputs});
  if (launch.patch_outputs) tables.push_back({*launch.patch_outputs, map.patch_outputs});
  return tables;
}

void PlaceInSlots(const Case& launch, const SlotMap& map, Contents& contents, bool back) {
  for (const MappedTable& mapped : MappedTables(launch, map)) {
    Bytes& to = contents[mapped.table.memory];
    const Bytes from = to;
    for (size_t record = 0; record + mapped.table.stride <= to.size(); record += mapped.table.stride) {
      for (uint32_t location = 0; location < mapped.slots.size(); ++location) {
        const size_t own = record + LocationOffset(location);
        const size_t placed = record + LocationOffset(mapped.slots[location]);
        std::copy_n(&from[back ? placed : own], 16, &to[back ? own : placed]);
      }
    }
  }
}

Case MoveState(Case launch, StateKind kind) {
  const SharedState state = launch.state;
  if (kind == StateKind::kMultisampledImages) {
    for (const MultisampledImage& tiling : state->multisampled_images) {
      for (Descriptor& descriptor : DescriptorsOf(launch, tiling.where)) TileSamples(launch, descriptor, tiling);
    }
  }
  if (kind == StateKind::kDynamicBuffers) ExtendDynamicBuffers(launch);
  if (kind == StateKind::kLayout) FillTables(launch);
  if (kind == StateKind::kPushConstants && state->push_constants) BindPushConstants(launch);
  if (kind == StateKind::kSlotMap) PlaceInSlots(launch, state->slot_map, launch.contents);
  launch.state = SharedState(state->Without(kind));
  return launch;
}

}  // namespace shrike::state

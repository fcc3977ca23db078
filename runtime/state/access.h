// Finding the parts of a case that state refers to.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <span>

#include "runtime/device/case.h"
#include "runtime/device/device_state.h"

namespace shrike::state {

// Const if the case is.
auto DescriptorsOf(auto& launch, BindingId where) {
  const auto key = [](const Descriptor& descriptor) { return BindingId{descriptor.set, descriptor.binding}; };
  return std::span(std::ranges::equal_range(launch.descriptors, where, {}, key));
}

inline void SortDescriptors(Case& launch) {
  std::ranges::sort(launch.descriptors, {},
                    [](const Descriptor& d) { return std::array{d.set, d.binding, d.element}; });
}

inline std::span<const Descriptor> DriverDescriptors(const Case& launch, uint32_t binding) {
  return DescriptorsOf(launch, {launch.state->driver_set, binding});
}

inline ByteSpan BytesOf(const Case& launch, const Descriptor& descriptor) {
  if (!descriptor.memory) return {};
  return ByteSpan(launch.contents[*descriptor.memory]).subspan(descriptor.offset, descriptor.size);
}

inline uint32_t DriverWord(const Case& launch, uint32_t binding, uint32_t index) {
  return LoadBits(BytesOf(launch, DriverDescriptors(launch, binding)[0]), size_t{4} * index, 4);
}

inline double WordAsFloat(uint32_t word) { return std::bit_cast<float>(word); }
inline uint32_t FloatAsWord(double number) { return std::bit_cast<uint32_t>(static_cast<float>(number)); }

// Const if the case is.
auto InputRecord(auto& launch, uint32_t invocation) {
  const RecordTable table = launch.inputs.value();
  return std::span(launch.contents[table.memory]).subspan(size_t{invocation} * table.stride, table.stride);
}

inline uint32_t InputWord(const Case& launch, uint32_t invocation, uint32_t offset) {
  return LoadBits(InputRecord(launch, invocation), offset, 4);
}

// The column or row of a fragment, or -1 if it lies in no image.
inline int32_t PixelOf(const Case& launch, uint32_t invocation, uint32_t axis) {
  const double position = WordAsFloat(InputWord(launch, invocation, slot::kPosition + 4 * axis));
  return position >= 0 && position < 0x1p16 ? static_cast<int32_t>(position) : -1;
}

// Whether the fragment lies outside an enabled clip plane.
inline bool IsClipped(const Case& launch, uint32_t invocation) {
  for (uint32_t plane = 0; plane < kMaxClipPlanes; ++plane) {
    const double distance = WordAsFloat(InputWord(launch, invocation, slot::kClipDistance + 4 * plane));
    if ((launch.state->clip_planes >> plane & 1) != 0 && distance < 0) return true;
  }
  return false;
}

// Whether no other binding names a memory of this one.
inline bool OwnsItsMemories(const Case& launch, BindingId where) {
  std::vector<bool> own(launch.contents.size());
  for (const Descriptor& descriptor : DescriptorsOf(launch, where)) {
    if (descriptor.memory) own[*descriptor.memory] = true;
  }
  return std::ranges::none_of(launch.descriptors, [&](const Descriptor& other) {
    return other.memory && own[*other.memory] && BindingId{other.set, other.binding} != where;
  });
}

}  // namespace shrike::state

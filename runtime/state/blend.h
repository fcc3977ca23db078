// The last stage of a fragment: blending, logic ops and the write mask, after Vulkan's chapter "The Framebuffer".
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "runtime/base/bytes.h"
#include "runtime/device/device_state.h"
#include "runtime/state/device.h"

namespace shrike::state {

struct BlendInputs {
  // The shader's two outputs, as far as they are defined.
  std::array<std::optional<uint32_t>, 4> source = {};
  std::array<std::optional<uint32_t>, 4> second_source = {};
  std::array<uint32_t, 4> constants = {};
  // The texel in the attachment.
  ByteSpan destination = {};
};

// The output that a device without this state must be given to leave the same in one channel; its place is not set.
// Nothing if that is the source as it is.
std::optional<DeviceWord> BlendChannel(const Attachment& attachment, const BlendInputs& inputs, uint32_t channel);

}  // namespace shrike::state

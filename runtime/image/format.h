// The texel formats of the device. It is a plain description, so the compiler may read it.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "runtime/base/bytes.h"
#include "runtime/device/image_state.h"

namespace shrike::image {

// How a channel's bits stand for a number, as in the suffix of a VkFormat's name.
enum class Numeric : uint8_t { kUnorm, kSnorm, kUscaled, kSscaled, kUint, kSint, kUfloat, kSfloat, kSrgb };

// A channel's place in the texel, read as one little-endian number. It has no bits if the format lacks it.
struct Channel {
  uint16_t offset = 0;
  uint16_t bits = 0;
  Numeric numeric = Numeric::kUnorm;
};

struct FormatInfo {
  Format format = Format::kUndefined;
  // Without the prefix VK_FORMAT_.
  std::string_view name;
  uint32_t bytes = 0;
  // Red, green, blue and alpha, of which the first `channel_count` exist. Depth is red, and stencil is left out.
  std::array<Channel, 4> channels = {};
  uint32_t channel_count = 0;
  TexelKind kind = TexelKind::kFloat;
  // The size of the values in a Texel: 64 if the channels have that size, else 32.
  uint32_t value_bits = 32;
  bool packed = false;
  bool depth = false;
  // E5B9G9R9: the channels are mantissas only.
  bool shared_exponent = false;
};

inline constexpr uint32_t kMaxTexelBytes = 32;

std::span<const FormatInfo> AllFormats();
// These return null for a format that is not in the table. Names may be in any letter case.
const FormatInfo* FindFormat(Format format);
const FormatInfo* FindFormat(std::string_view name);
// By the Image Format operand of OpTypeImage.
const FormatInfo* FindSpirvFormat(uint32_t image_format);

}  // namespace shrike::image

// Plain descriptions of images and samplers. runtime/image gives them their behaviour.
#pragma once

#include <array>
#include <cstdint>

namespace shrike {

// A texel format. Its number is Vulkan's VkFormat; runtime/image/format.h has the table.
enum class Format : uint32_t { kUndefined = 0 };

// A cube's faces are layers, six to a cube. kBuffer is a texel buffer. An input attachment is a k2D image.
enum class ImageDim : uint8_t { k1D, k2D, k3D, kCube, kBuffer };

// What a shader receives for a texel's channels.
enum class TexelKind : uint8_t { kFloat, kInt, kUint };

// Texels are packed without padding: by level, then layer, z, y, x and sample.
struct ImageState {
  Format format = Format::kUndefined;
  ImageDim dim = ImageDim::k2D;
  std::array<uint32_t, 3> extent = {1, 1, 1};
  uint32_t layers = 1;
  uint32_t levels = 1;
  uint32_t samples = 1;
  // A sparse image with no memory bound: it is read as any other, but none of its texels is resident.
  bool unbound = false;

  bool operator==(const ImageState&) const = default;
};

enum class Filter : uint8_t { kNearest, kLinear };
enum class AddressMode : uint8_t { kRepeat, kMirroredRepeat, kClampToEdge, kClampToBorder, kMirrorClampToEdge };
enum class BorderColor : uint8_t { kTransparentBlack, kOpaqueBlack, kOpaqueWhite };
enum class CompareOp : uint8_t { kNever, kLess, kEqual, kLessOrEqual, kGreater, kNotEqual, kGreaterOrEqual, kAlways };

struct SamplerState {
  Filter mag_filter = Filter::kNearest;
  Filter min_filter = Filter::kNearest;
  Filter mip_filter = Filter::kNearest;
  std::array<AddressMode, 3> address = {};
  BorderColor border = BorderColor::kTransparentBlack;
  // Applied by the instructions that take a depth reference, and by no others.
  CompareOp compare = CompareOp::kLessOrEqual;
  float lod_bias = 0;
  float min_lod = 0;
  float max_lod = 1000;
  bool unnormalized = false;

  bool operator==(const SamplerState&) const = default;
};

}  // namespace shrike

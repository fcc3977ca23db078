// A rendered picture.
#pragma once

#include <array>
#include <cstdint>

#include "runtime/base/bytes.h"
#include "runtime/device/image_state.h"
#include "runtime/image/format.h"

namespace shrike::raster {

struct Framebuffer {
  Format format = Format::kUndefined;
  uint32_t width = 0;
  uint32_t height = 0;
  // Rows from the top down, without padding.
  Bytes pixels;
};

// Red, green, blue and alpha of the texel at the start of `bytes`, as a shader would see them.
std::array<double, 4> DecodeColor(const image::FormatInfo& format, ByteSpan bytes);

// A PNG file of 8-bit RGBA. Floats are clamped to [0, 1] and integers to [0, 255]; sRGB stays encoded.
Bytes EncodePng(const Framebuffer& framebuffer);

}  // namespace shrike::raster

#include "runtime/raster/framebuffer.h"

#include <png.h>

#include "runtime/base/error.h"
#include "runtime/image/convert.h"

namespace shrike::raster {

std::array<double, 4> DecodeColor(const image::FormatInfo& format, ByteSpan bytes) {
  const image::Texel texel = image::DecodeTexel(format, bytes);
  std::array<double, 4> color = {};
  for (size_t i = 0; i < color.size(); ++i) color[i] = image::TexelNumber(format, texel[i]);
  return color;
}

Bytes EncodePng(const Framebuffer& framebuffer) {
  const image::FormatInfo& format = *image::FindFormat(framebuffer.format);
  std::array<image::Channel, 4> channels = {};
  for (size_t i = 0; i < channels.size(); ++i) {
    channels[i].bits = 8;
    if (format.channels[i].numeric == image::Numeric::kSrgb) channels[i].numeric = image::Numeric::kSrgb;
    if (format.kind != TexelKind::kFloat && i < format.channel_count) channels[i].numeric = image::Numeric::kUint;
  }
  Bytes rgba;
  for (size_t pixel = 0; pixel < size_t{framebuffer.width} * framebuffer.height; ++pixel) {
    const auto color = DecodeColor(format, ByteSpan(framebuffer.pixels).subspan(pixel * format.bytes));
    for (size_t i = 0; i < color.size(); ++i) rgba.push_back(image::EncodeChannel(channels[i], color[i]));
  }
  png_image png = {.version = PNG_IMAGE_VERSION,
                   .width = framebuffer.width,
                   .height = framebuffer.height,
                   .format = PNG_FORMAT_RGBA};
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(png);
  Bytes file(size);
  const bool written = png_image_write_to_memory(&png, file.data(), &size, 0, rgba.data(), 0, nullptr) != 0;
  SHRIKE_CHECK(written, "{}", std::string_view(png.message));
  file.resize(size);
  return file;
}

}  // namespace shrike::raster

#include "fuzz/triage/pictures.h"

#include <algorithm>
#include <bit>
#include <functional>

#include "runtime/image/layout.h"
#include "runtime/raster/framebuffer.h"

namespace shrike::fuzz {
namespace {

constexpr uint64_t kMaxPixels = 1 << 20;

using Color = std::array<double, 4>;

// Where the pixels of a picture lie in a memory.
struct PixelMap {
  const image::FormatInfo* format = nullptr;
  uint32_t width = 0;
  // For each pixel. One without is blank.
  std::vector<std::optional<uint32_t>> offsets = {};

  ByteSpan Texel(ByteSpan memory, size_t pixel) const { return memory.subspan(*offsets[pixel], format->bytes); }

  // Opaque, since many outputs have no alpha that means anything.
  Bytes Paint(const std::function<Color(size_t pixel)>& color_of) const {
    const image::FormatInfo& rgba = *image::FindFormat("R8G8B8A8_UNORM");
    Bytes pixels(offsets.size() * rgba.bytes);
    for (size_t pixel = 0; pixel < offsets.size(); ++pixel) {
      if (!offsets[pixel]) continue;
      Color color = color_of(pixel);
      color[3] = 1;
      for (size_t i = 0; i < color.size(); ++i)
        pixels[pixel * rgba.bytes + i] = EncodeChannel(rgba.channels[i], color[i]);
    }
    return raster::EncodePng({rgba.format, width, static_cast<uint32_t>(offsets.size() / width), std::move(pixels)});
  }

  Bytes Draw(ByteSpan memory) const {
    return Paint([&](size_t pixel) {
      Color color = raster::DecodeColor(*format, Texel(memory, pixel));
      for (double& channel : color) channel /= format->kind == TexelKind::kFloat ? 1 : 255;
      return color;
    });
  }

  Bytes DrawDifference(ByteSpan a, ByteSpan b) const {
    return Paint(
        [&](size_t pixel) { return std::ranges::equal(Texel(a, pixel), Texel(b, pixel)) ? Color() : Color{1}; });
  }
};

// The samples of a texel stand side by side.
std::optional<PixelMap> MapImageLayer(const Descriptor& descriptor, uint32_t offset) {
  const ImageState& state = *descriptor.image;
  const image::FormatInfo* format = image::FindFormat(state.format);
  if (state.dim == ImageDim::kBuffer || format == nullptr || descriptor.size < image::ImageBytes(state)) return {};
  uint32_t start = descriptor.offset;
  for (uint32_t level = 0; level < state.levels; ++level) {
    const auto [width, height, depth] = image::LevelExtent(state, level);
    const uint64_t pixels = uint64_t{width} * state.samples * height;
    for (uint32_t layer = 0; layer < depth * state.layers; ++layer, start += pixels * format->bytes) {
      if (offset - start >= pixels * format->bytes) continue;
      if (pixels > kMaxPixels) return {};
      PixelMap map = {format, width * state.samples};
      for (uint32_t pixel = 0; pixel < pixels; ++pixel) map.offsets.emplace_back(start + pixel * format->bytes);
      return map;
    }
  }
  return {};
}

// Each fragment goes to the pixel of its FragCoord, within the box that holds them all.
std::optional<PixelMap> MapColorOutput(const Case& launch, uint32_t offset) {
  const uint32_t stride = launch.outputs->stride;
  if (offset % stride < kBuiltInBytes) return {};
  const uint32_t location = (offset % stride - kBuiltInBytes) / 16;
  if (LocationOffset(location + 1) > stride) return {};
  std::vector<uint32_t> columns;
  std::vector<uint32_t> rows;
  const Bytes& inputs = launch.contents[launch.inputs->memory];
  for (uint32_t invocation = 0; invocation < launch.invocations; ++invocation) {
    const size_t position = size_t{invocation} * launch.inputs->stride + slot::kPosition;
    const auto [x, y] = std::bit_cast<std::array<float, 2>>(LoadBits(inputs, position, 8));
    if (!(x >= 0 && x < image::kMaxExtent && y >= 0 && y < image::kMaxExtent)) return {};
    columns.push_back(static_cast<uint32_t>(x));
    rows.push_back(static_cast<uint32_t>(y));
  }
  const auto [left, right] = std::ranges::minmax(columns);
  const auto [top, bottom] = std::ranges::minmax(rows);
  PixelMap map = {image::FindFormat("R32G32B32A32_SFLOAT"), right - left + 1};
  const uint64_t pixels = uint64_t{map.width} * (bottom - top + 1);
  if (pixels > kMaxPixels) return {};
  map.offsets.resize(pixels);
  const auto draw = [&](uint32_t invocation) {
    map.offsets[(rows[invocation] - top) * map.width + columns[invocation] - left] =
        invocation * stride + LocationOffset(location);
  };
  const auto is_helper = [&](uint32_t invocation) {
    return LoadBits(inputs, size_t{invocation} * launch.inputs->stride + slot::kHelperInvocation, 4) != 0;
  };
  for (uint32_t invocation = 0; invocation < launch.invocations; ++invocation) {
    if (!is_helper(invocation)) draw(invocation);
  }
  // No later fragment may hide the wrong one.
  draw(offset / stride);
  return map;
}

std::optional<PixelMap> MapPlace(const Case& launch, MemoryId memory, uint32_t offset) {
  if (launch.stage == Stage::kFragment && launch.inputs && launch.outputs && launch.outputs->memory == memory)
    return offset / launch.outputs->stride < launch.invocations ? MapColorOutput(launch, offset) : std::nullopt;
  for (const Descriptor& descriptor : launch.descriptors) {
    if (descriptor.image && descriptor.memory == memory && offset - descriptor.offset < descriptor.size)
      return MapImageLayer(descriptor, offset);
  }
  return {};
}

}  // namespace

std::optional<Pictures> DrawMismatch(const Case& launch, const validate::WrongMemory& memory) {
  const Bytes& right = memory.expected;
  const Bytes& wrong = memory.actual;
  return MapPlace(launch, memory.memory, memory.offset).transform([&](const PixelMap& map) {
    return Pictures{map.Draw(right), map.Draw(wrong), map.DrawDifference(right, wrong)};
  });
}

}  // namespace shrike::fuzz

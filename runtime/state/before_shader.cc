// What the device does to inputs, textures and buffers before a shader sees them.
#include "runtime/image/layout.h"
#include "runtime/state/access.h"
#include "runtime/state/device.h"

namespace shrike::state {
namespace {

void FetchAttribute(const VertexFormat& attribute, std::span<uint8_t> location) {
  const image::FormatInfo& format = *image::FindFormat(attribute.format);
  const image::Texel texel = image::DecodeTexel(format, location);
  for (uint32_t c = 0; c < 4; ++c) {
    const double scale = c < format.channel_count ? 65536 : 1;
    StoreBits(location, size_t{4} * c, 4,
              attribute.fixed ? FloatAsWord(image::TexelNumber(format, texel[c]) / scale) : texel[c]);
  }
}

// A clipped fragment is not shaded, but still helps its quad.
void PrepareInputs(Case& launch, uint32_t invocation) {
  const std::span<uint8_t> record = InputRecord(launch, invocation);
  const auto location = [&](uint32_t number) { return record.subspan(LocationOffset(number), 16); };
  for (const VertexFormat& format : launch.state->vertex_formats) FetchAttribute(format, location(format.location));
  if (launch.stage != Stage::kFragment) return;
  if (IsClipped(launch, invocation)) StoreBits(record, slot::kHelperInvocation, 4, 1);
  if (InputWord(launch, invocation, slot::kFrontFacing) != 0) return;
  for (const TwoSidedColor& color : launch.state->two_sided_colors) {
    std::ranges::copy(location(color.back), location(color.front).begin());
  }
}

// Gives the descriptor a copy of its image, with all four channels in their new order.
void SwizzleImage(Case& launch, Descriptor& descriptor, const std::array<ComponentSwizzle, 4>& swizzle) {
  ImageState& image = descriptor.image.value();
  const image::FormatInfo& format = *image::FindFormat(image.format);
  const ByteSpan from = BytesOf(launch, descriptor);
  const size_t texels = image::ImageBytes(image) / format.bytes;
  Bytes to(16 * texels);
  const uint64_t one = format.kind == TexelKind::kFloat ? FloatAsWord(1) : 1;
  for (size_t i = 0; i < texels; ++i) {
    const auto [r, g, b, a] = image::DecodeTexel(format, from.subspan(i * format.bytes));
    for (size_t c = 0; c < 4; ++c) {
      const auto choices = std::to_array<uint64_t>({std::array{r, g, b, a}[c], 0, one, r, g, b, a});
      StoreBits(to, 16 * i + 4 * c, 4, choices.at(std::to_underlying(swizzle[c])));
    }
  }
  constexpr std::array kWideFormats = {"R32G32B32A32_SFLOAT", "R32G32B32A32_SINT", "R32G32B32A32_UINT"};
  image.format = image::FindFormat(kWideFormats.at(std::to_underlying(format.kind)))->format;
  descriptor.offset = 0;
  descriptor.size = to.size();
  descriptor.memory = launch.AddMemory(std::move(to));
}

void PrepareTexture(Case& launch, const TextureState& texture) {
  for (Descriptor& descriptor : DescriptorsOf(launch, texture.where)) {
    if (texture.swizzles()) SwizzleImage(launch, descriptor, texture.swizzle);
    if (!descriptor.sampler) continue;
    descriptor.sampler->unnormalized |= texture.rectangle;
    for (size_t axis = 0; axis < 3; ++axis) {
      if (texture.clamp[axis]) descriptor.sampler->address[axis] = AddressMode::kClampToEdge;
    }
  }
}

void PrepareBuffers(Case& launch) {
  uint32_t index = 0;
  for (const DynamicBuffer& buffer : launch.state->dynamic_buffers) {
    for (Descriptor& descriptor : DescriptorsOf(launch, buffer.where)) {
      descriptor.offset += DriverWord(launch, driver_binding::kDynamicOffsets, index++);
    }
  }
  std::vector<Descriptor> views;
  for (const Counters& counters : launch.state->counters) {
    const Descriptor& buffer = DriverDescriptors(launch, driver_binding::kCounters)[counters.buffer];
    views.push_back({.set = counters.where.set,
                     .binding = counters.where.binding,
                     .memory = buffer.memory,
                     .offset = buffer.offset + counters.offset,
                     .size = counters.bytes});
  }
  launch.descriptors.insert(launch.descriptors.end(), views.begin(), views.end());
  SortDescriptors(launch);
}

}  // namespace

Case BeforeShader(Case launch) {
  for (uint32_t i = 0; launch.inputs && i < launch.invocations; ++i) PrepareInputs(launch, i);
  for (const TextureState& texture : launch.state->textures) PrepareTexture(launch, texture);
  PrepareBuffers(launch);
  launch.state = {};
  return launch;
}

}  // namespace shrike::state

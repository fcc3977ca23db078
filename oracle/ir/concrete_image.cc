// Texture ops, lane by lane through the shared sampler.
#include <algorithm>
#include <bit>
#include <functional>
#include <numeric>

#include "oracle/ir/concrete.h"
#include "runtime/image/sampler.h"

namespace shrike::oracle::flat {
namespace {

using ir::Op;

// The device's limits, for samples and gathers.
constexpr int32_t kMinTexelOffset = -32;
constexpr int32_t kMaxTexelOffset = 31;

bool AnyUndefined(const Window& bytes) {
  return std::accumulate(bytes.undefined, bytes.undefined + bytes.size, uint8_t{0}, std::bit_or<uint8_t>()) != 0;
}

bool MatchesDeclaration(const Step& step, const Texture& texture, const ImageState& image) {
  const image::FormatInfo* format = image::FindFormat(image.format);
  if (format == nullptr || image.dim != texture.attributes.dim) return false;
  if (!ir::Info(step.op).has(ir::Attribute::kTexel)) return true;
  return format->value_bits == step.width &&
         (format->kind == TexelKind::kFloat) == (texture.attributes.texel == TexelKind::kFloat);
}

}  // namespace

// Nothing if the image cannot be sampled.
std::optional<ConcreteSubgroup::Texel> ConcreteSubgroup::Sample(const Step& step, const ImageState& image,
                                                                const Window& bytes, uint32_t lane) {
  const Texture& texture = program().textures[step.detail];
  const Descriptor* descriptor = state_.DescriptorAt(Row(texture.sources[ir::kTexSampler][0])[lane]);
  if (descriptor == nullptr || !descriptor->sampler) return std::nullopt;
  const auto number = [&](ir::TexSrc source, uint32_t index = 0) {
    return std::bit_cast<float>(Row(texture.sources[source][index])[lane]);
  };
  const uint32_t axes = ir::SpatialComponents(texture.attributes.dim);
  image::SampleRequest request = {
      .layer = number(ir::kTexCoord, axes), .lod = number(ir::kTexLod), .bias = number(ir::kTexBias)};
  if (texture.counts[ir::kTexDdx] != 0) request.gradients.emplace();
  if (texture.counts[ir::kTexMinLod] != 0) request.min_lod = number(ir::kTexMinLod);
  if (texture.counts[ir::kTexCompare] != 0) request.reference = number(ir::kTexCompare);
  Texel texel = {.undefined = bytes.memory && state_.written[*bytes.memory] != 0 && AnyUndefined(bytes)};
  for (uint32_t axis = 0; axis < axes; ++axis) {
    request.coordinate[axis] = number(ir::kTexCoord, axis);
    request.offset[axis] = static_cast<int32_t>(Row(texture.sources[ir::kTexOffset][axis])[lane]);
    if (request.offset[axis] < kMinTexelOffset || request.offset[axis] > kMaxTexelOffset) texel.undefined = true;
    if (!request.gradients) continue;
    request.gradients->dx[axis] = number(ir::kTexDdx, axis);
    request.gradients->dy[axis] = number(ir::kTexDdy, axis);
  }
  if (step.op == Op::kTexLod) {
    const std::optional<std::array<float, 2>> lod = image::QueryLod(image, *descriptor->sampler, request);
    if (!lod) return std::nullopt;
    return Texel{{std::bit_cast<uint32_t>((*lod)[0]), std::bit_cast<uint32_t>((*lod)[1])}};
  }
  const ByteSpan data = {bytes.data, bytes.size};
  const std::optional<image::Texel> values =
      step.op == Op::kTexSample ? image::Sample(image, data, *descriptor->sampler, request)
                                : image::Gather(image, data, *descriptor->sampler, request, texture.attributes.index);
  if (!values) return std::nullopt;
  texel.values = *values;
  return texel;
}

// A load, a store or an atomic. Nothing if the texel is out of bounds.
std::optional<ConcreteSubgroup::Texel> ConcreteSubgroup::AccessTexel(const Step& step, const ImageState& image,
                                                                     const Window& bytes, uint32_t lane) {
  const Texture& texture = program().textures[step.detail];
  const auto word = [&](ir::TexSrc source, uint32_t index = 0) { return Row(texture.sources[source][index])[lane]; };
  std::array<int32_t, 4> coordinate = {};
  for (uint32_t axis = 0; axis < coordinate.size(); ++axis) {
    coordinate[axis] = static_cast<int32_t>(word(ir::kTexCoord, axis) + word(ir::kTexOffset, axis));
  }
  image::TexelAddress address = image::SplitCoordinate(texture.attributes.dim, texture.attributes.arrayed, coordinate);
  address.level = static_cast<int32_t>(word(ir::kTexLod));
  address.sample = static_cast<int32_t>(word(ir::kTexSample));
  const std::optional<uint32_t> offset = image::TexelOffset(image, bytes.size, address);
  if (!offset) return std::nullopt;
  const image::FormatInfo& format = *image::FindFormat(image.format);
  const Window place = bytes.Part(*offset, format.bytes);
  if (step.op == Op::kImageLoad) {
    if (texture.attributes.access == ir::Access::kReadOnly) state_.assumed_constant[*bytes.memory] = 1;
    return Texel{image::DecodeTexel(format, {place.data, place.size}), AnyUndefined(place)};
  }

  state_.written[*bytes.memory] = 1;
  const Components& data = texture.sources[ir::kTexData];
  if (step.op == Op::kImageAtomic) {
    if (format.bytes != step.width / 8) return std::nullopt;
    const bool undefined = Combine(step, lane, {place.data, place.undefined}, texture.attributes.atomic, data[0],
                                   texture.sources[ir::kTexComparand][0]);
    return Texel{{Read(step.result, lane)}, undefined};
  }
  image::Texel values = {};
  bool undefined = !MatchesDeclaration(step, texture, image);
  for (uint32_t channel = 0; channel < format.channel_count; ++channel) {
    values[channel] = Read(data[channel], lane);
    undefined = undefined || HasLane(UndefinedIn(step, data[channel]), lane);
  }
  image::EncodeTexel(format, values, {place.data, place.size});
  std::fill_n(place.undefined, place.size, undefined ? 0xff : 0);
  return Texel{};
}

ConcreteSubgroup::Texel ConcreteSubgroup::QueryImage(const Step& step, const ImageState& image, uint32_t lane) {
  if (step.op != Op::kTexSize) return {{step.op == Op::kTexLevels ? image.levels : image.samples}};
  const uint32_t level = Row(program().textures[step.detail].sources[ir::kTexLod][0])[lane];
  const std::optional<std::array<uint32_t, 4>> size = image::QuerySize(image, static_cast<int32_t>(level));
  if (!size) return {.undefined = true};
  return {{(*size)[0], (*size)[1], (*size)[2], (*size)[3]}};
}

void ConcreteSubgroup::RunTexture(const Step& step) {
  const Texture& texture = program().textures[step.detail];
  const bool writes = step.op == Op::kImageStore || step.op == Op::kImageAtomic;
  const bool by_texel = writes || step.op == Op::kImageLoad;
  const LaneMask lanes = writes ? active() & ~helpers_ : active();
  LaneMask undefined = 0;
  for (uint32_t position = 0; position < ir::kTexData; ++position) {
    for (const Register source : texture.sources[position]) undefined |= UndefinedIn(step, source);
  }
  const LaneMask undefined_handles =
      undefined_[texture.sources[ir::kTexImage][0]] | undefined_[texture.sources[ir::kTexSampler][0]];
  const LaneMask doubtful = (by_texel ? undefined : undefined_handles) & lanes;
  LaneMask outside = 0;
  for (const uint32_t lane : EachLane(lanes)) {
    const uint32_t handle = Row(texture.sources[ir::kTexImage][0])[lane];
    const Descriptor* descriptor = state_.DescriptorAt(handle);
    std::optional<Texel> texel;
    if (descriptor != nullptr && descriptor->image) {
      const ImageState& image = *descriptor->image;
      texel = by_texel                               ? AccessTexel(step, image, state_.OfHandle(handle), lane)
              : texture.counts[ir::kTexSampler] != 0 ? Sample(step, image, state_.OfHandle(handle), lane)
                                                     : QueryImage(step, image, lane);
      if (texel && texture.attributes.residency) texel->values.fill(image.unbound ? 0 : 1);
      if (texel && (texel->undefined || !MatchesDeclaration(step, texture, image))) undefined |= LaneBit(lane);
    }
    if (!texel) outside |= LaneBit(lane);
    for (uint32_t index = 0; index < texture.results; ++index) {
      Write(step.result + index, lane, texel ? texel->values[index] : state_.Garbage());
    }
  }
  NoteStrays(doubtful, outside, writes, false);
  undefined |=
      outside |
      (step.approximate && state_.options.portable && !texture.attributes.residency ? active() : active() & ~lanes);
  for (uint32_t index = 0; index < texture.results; ++index) SetUndefined(step.result + index, undefined);
}

}  // namespace shrike::oracle::flat

#include "runtime/raster/fragments.h"

#include <algorithm>
#include <utility>

#include "runtime/image/convert.h"

namespace shrike::raster {
namespace {

constexpr size_t kInvocationsPerBatch = 4096;
constexpr ScalarType kFloat = {TexelKind::kFloat, 4};

double LoadFloat(ByteSpan record, uint32_t offset) { return kFloat.Decode(LoadBits(record, offset, 4)); }

void StoreFloats(std::span<uint8_t> record, uint32_t offset, std::initializer_list<double> values) {
  for (size_t i = 0; i < values.size(); ++i) StoreBits(record, offset + 4 * i, 4, kFloat.Encode(values.begin()[i]));
}

uint64_t Interpolate(const Primitive& primitive, const Varying& varying, const Sample& sample) {
  std::array<uint64_t, 3> bits = {};
  for (size_t i = 0; i < 3; ++i) bits[i] = LoadBits(primitive.vertices[i], varying.offset, varying.type.bytes);
  if (varying.interpolation == Interpolation::kFlat || (bits[0] == bits[1] && bits[0] == bits[2])) return bits[0];
  const Weights& weights = varying.interpolation == Interpolation::kPerspective ? sample.perspective : sample.linear;
  const double first = varying.type.Decode(bits[0]);
  return varying.type.Encode(first + weights[1] * (varying.type.Decode(bits[1]) - first) +
                             weights[2] * (varying.type.Decode(bits[2]) - first));
}

bool IsCulled(const Primitive& primitive, uint32_t cull_distances) {
  for (uint32_t i = 0; i < cull_distances; ++i) {
    const auto outside = [&](ByteSpan vertex) { return LoadFloat(vertex, slot::kCullDistance + 4 * i) < 0; };
    if (std::ranges::all_of(primitive.vertices, outside)) return true;
  }
  return false;
}

}  // namespace

FragmentStage::FragmentStage(const DrawCall& call, Case& resources)
    : call_(call),
      resources_(resources),
      vertex_outputs_(call.vertex_shader->interface().outputs),
      interface_(call.fragment_shader->interface()) {
  for (const Varying& varying : interface_.inputs.varyings) {
    if (varying.offset + varying.type.bytes <= vertex_outputs_.stride) varyings_.push_back(varying);
  }
  for (uint32_t i = 0; i < interface_.inputs.clip_distances; ++i) {
    varyings_.push_back({.offset = slot::kClipDistance + 4 * i});
  }
  for (uint32_t i = 0; i < interface_.inputs.cull_distances; ++i) {
    varyings_.push_back({.offset = slot::kCullDistance + 4 * i});
  }
}

std::optional<Fault> FragmentStage::Add(const Primitive& primitive) {
  if (IsCulled(primitive, vertex_outputs_.cull_distances)) return std::nullopt;
  std::array<ClipPosition, 3> positions = {};
  for (uint32_t i = 0; i < 3; ++i) {
    for (uint32_t j = 0; j < 4; ++j) positions[i][j] = LoadFloat(primitive.vertices[i], slot::kPosition + 4 * j);
  }
  for (const Triangle& triangle : Triangle::SetUp(positions, call_.viewport, call_.width, call_.height)) {
    const Box& bounds = triangle.bounds();
    for (int32_t top = bounds.top & ~1; top < bounds.bottom; top += 2) {
      for (int32_t left = bounds.left & ~1; left < bounds.right; left += 2) {
        AddQuad(primitive, triangle, left, top);
        if (pixels_.size() < kInvocationsPerBatch) continue;
        if (auto fault = Flush()) return fault;
      }
    }
  }
  return std::nullopt;
}

bool FragmentStage::IsClipped(const Primitive& primitive, const Sample& sample) const {
  for (uint32_t i = 0; i < vertex_outputs_.clip_distances; ++i) {
    if (kFloat.Decode(Interpolate(primitive, {.offset = slot::kClipDistance + 4 * i}, sample)) < 0) return true;
  }
  return false;
}

void FragmentStage::AddQuad(const Primitive& primitive, const Triangle& triangle, int32_t left, int32_t top) {
  std::array<bool, 4> covered = {};
  for (int32_t lane = 0; lane < 4; ++lane) {
    const int32_t x = left + lane % 2;
    const int32_t y = top + lane / 2;
    covered[lane] = triangle.Covers(x, y) && !IsClipped(primitive, triangle.At(x, y));
  }
  if (std::ranges::count(covered, true) == 0) return;

  for (int32_t lane = 0; lane < 4; ++lane) {
    const int32_t x = left + lane % 2;
    const int32_t y = top + lane / 2;
    const Sample sample = triangle.At(x, y);
    inputs_.resize(inputs_.size() + interface_.inputs.stride);
    const std::span<uint8_t> record = std::span(inputs_).last(interface_.inputs.stride);
    StoreFloats(record, slot::kPosition, {x + 0.5, y + 0.5, sample.depth, sample.inverse_w});
    StoreFloats(record, slot::kSamplePosition, {0.5, 0.5});
    StoreFloats(record, slot::kBaryCoord, {sample.perspective[0], sample.perspective[1], sample.perspective[2]});
    StoreFloats(record, slot::kBaryCoordNoPerspective, {sample.linear[0], sample.linear[1], sample.linear[2]});
    StoreBits(record, slot::kSampleMask, 4, covered[lane]);
    StoreBits(record, slot::kHelperInvocation, 4, !covered[lane]);
    StoreBits(record, slot::kFrontFacing, 4, triangle.front_facing());
    StoreBits(record, slot::kPrimitiveId, 4, primitive.id);
    for (const Varying& varying : varyings_) {
      StoreBits(record, varying.offset, varying.type.bytes, Interpolate(primitive, varying, sample));
    }
    pixels_.push_back(covered[lane] ? std::optional<size_t>(y * call_.width + x) : std::nullopt);
  }
}

std::optional<Fault> FragmentStage::Flush() {
  if (pixels_.empty()) return std::nullopt;
  const std::expected<Bytes, Fault> outputs = call_.fragment_shader->Shade(resources_, std::exchange(inputs_, {}));
  if (!outputs) return outputs.error();
  const uint32_t stride = interface_.outputs.stride;
  for (size_t i = 0; i < pixels_.size(); ++i) {
    if (pixels_[i]) WritePixel(*pixels_[i], ByteSpan(*outputs).subspan(i * stride, stride));
  }
  pixels_.clear();
  return std::nullopt;
}

// Vulkan leaves undefined the channels that the shader has no output for. They keep their values.
void FragmentStage::WritePixel(size_t pixel, ByteSpan record) const {
  if (LoadBits(record, slot::kDiscarded, 4) != 0) return;
  if (interface_.outputs.sample_mask && LoadBits(record, slot::kSampleMask, 4) % 2 == 0) return;
  for (const auto& [location, attachment] : call_.attachments) {
    const image::FormatInfo& format = *attachment.format;
    const std::span<uint8_t> bytes = attachment.pixels.subspan(pixel * format.bytes, format.bytes);
    image::Texel texel = image::DecodeTexel(format, bytes);
    for (const Varying& output : interface_.outputs.varyings) {
      if (output.location != location) continue;
      const uint64_t bits = LoadBits(record, output.offset, output.type.bytes);
      texel[output.channel] = output.type.Resize(bits, format.value_bits / 8);
    }
    image::EncodeTexel(format, texel, bytes);
  }
}

}  // namespace shrike::raster

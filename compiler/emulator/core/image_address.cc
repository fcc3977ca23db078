#include "compiler/emulator/core/image_address.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "compiler/emulator/core/bits.h"
#include "compiler/emulator/core/half.h"
#include "runtime/image/cube.h"

namespace shrike::emulator {
namespace {

constexpr uint32_t kNoCoordinate = UINT32_MAX;
// A cube's third coordinate is its face, plus this much for each cube before it.
constexpr double kCubeStep = 8;

bool IsMultisampled(isa::Dim dim) { return dim == isa::Dim::k2DMsaa || dim == isa::Dim::k2DMsaaArray; }

float RoundSlice(float slice, const SamplerView& sampler) {
  const double finite = image::Finite(slice);
  return static_cast<float>(sampler.truncates ? std::floor(finite) : std::nearbyint(finite));
}

// The lanes whose neighbour along x or y in the quad is one of `lanes`.
LaneMask Neighbours(LaneMask lanes) {
  return (lanes & 0x55555555) << 1 | (lanes >> 1 & 0x55555555) | (lanes & 0x33333333) << 2 | (lanes >> 2 & 0x33333333);
}

}  // namespace

ImageAddress::ImageAddress(const Step& step, const VectorRegisters& vgprs)
    : info_(*step.info),
      fields_(step.instruction.image),
      layout_(isa::AddressLayout(info_.opcode, fields_.dim, fields_.a16)),
      vgprs_(vgprs) {}

bool ImageAddress::HasImplicitLod() const {
  return info_.src[2] != isa::Type::kNone && !info_.Has(isa::kGradients | isa::kLod | isa::kLodZero);
}

uint32_t ImageAddress::SliceIndex() const {
  const uint32_t count = layout_.coordinate_count - IsMultisampled(fields_.dim);
  return count == 3 || count > layout_.axes ? count - 1 : kNoCoordinate;
}

uint32_t ImageAddress::Bits(uint32_t word, uint32_t index, bool half, uint32_t lane) const {
  const uint32_t bits = (*vgprs_.bits(fields_.address[word + (half ? index / 2 : index)]))[lane];
  return half ? bits >> index % 2 * 16 & 0xffff : bits;
}

float ImageAddress::Float(uint32_t word, uint32_t index, bool half, uint32_t lane) const {
  const uint32_t bits = Bits(word, index, half, lane);
  return half ? static_cast<float>(HalfToDouble(bits)) : std::bit_cast<float>(bits);
}

int32_t ImageAddress::Integer(uint32_t index, uint32_t lane) const {
  return index == kNoCoordinate ? 0 : static_cast<int32_t>(Bits(layout_.coordinates, index, fields_.a16, lane));
}

float ImageAddress::Coordinate(uint32_t index, uint32_t lane) const {
  return index == kNoCoordinate ? 0 : Float(layout_.coordinates, index, fields_.a16, lane);
}

LaneMask ImageAddress::PoisonIn(uint32_t word, uint32_t index, bool half) const {
  const uint32_t reg = fields_.address[word + (half ? index / 2 : index)];
  if (!half || vgprs_.poisoned_lanes(reg) == 0) return vgprs_.poisoned_lanes(reg);
  Lanes poison = *vgprs_.poison(reg);
  for (uint32_t& bits : poison) bits &= 0xffffU << index % 2 * 16;
  return NonZeroLanes(poison);
}

LaneMask ImageAddress::PoisonedLanes(LaneMask active) const {
  const bool ignores_layer = IgnoresLayer(info_.opcode, fields_.dim);
  const uint32_t count = ignores_layer ? layout_.axes : layout_.coordinate_count + info_.Has(isa::kLod | isa::kMinLod);
  LaneMask lanes = 0;
  for (uint32_t index = 0; index < count; ++index) {
    const LaneMask own = PoisonIn(layout_.coordinates, index, fields_.a16) & active;
    lanes |= own | (index < layout_.axes && HasImplicitLod() ? Neighbours(own) : 0);
  }
  if (info_.Has(isa::kOffset)) lanes |= PoisonIn(layout_.offset, 0, false);
  if (info_.Has(isa::kBias)) lanes |= PoisonIn(layout_.bias, 0, fields_.a16);
  if (info_.Has(isa::kCompare)) lanes |= PoisonIn(layout_.compare, 0, false);
  for (uint32_t axis = 0; axis < layout_.axes && info_.Has(isa::kGradients); ++axis) {
    lanes |= PoisonIn(layout_.gradients, axis, info_.Has(isa::kG16)) |
             PoisonIn((layout_.gradients + layout_.coordinates) / 2, axis, info_.Has(isa::kG16));
  }
  return lanes & active;
}

image::TexelAddress ImageAddress::Texel(const ImageState& image, uint32_t lane) const {
  image::TexelAddress address = {.position = {Integer(0, lane), layout_.axes > 1 ? Integer(1, lane) : 0}};
  (image.dim == ImageDim::k3D ? address.position[2] : address.layer) = Integer(SliceIndex(), lane);
  if (IsMultisampled(fields_.dim)) address.sample = Integer(layout_.coordinate_count - 1, lane);
  if (info_.Has(isa::kLod)) address.level = static_cast<int32_t>(Level(lane));
  return address;
}

std::array<float, 3> ImageAddress::Position(const ImageState& image, uint32_t lane) const {
  return {Coordinate(0, lane), layout_.axes > 1 ? Coordinate(1, lane) : 0,
          image.dim == ImageDim::k3D ? Coordinate(SliceIndex(), lane) : 0};
}

ImageAddress::FacePoint ImageAddress::OnFace(const SamplerView& sampler, uint32_t lane) const {
  const double slice = RoundSlice(Coordinate(SliceIndex(), lane), sampler);
  const double cube = std::floor(slice / kCubeStep);
  return {std::min(static_cast<uint32_t>(slice - kCubeStep * cube), image::kCubeFaces - 1),
          static_cast<float>(cube),
          {Coordinate(0, lane), layout_.axes > 1 ? Coordinate(1, lane) : 0, 0}};
}

// A lane's point, projected onto the plane of a face that may not be its own.
std::array<float, 3> ImageAddress::SeenFromFace(uint32_t face, const SamplerView& sampler, uint32_t lane) const {
  const FacePoint point = OnFace(sampler, lane);
  if (point.face == face) return point.coordinate;
  const auto [s, t, outwards] = image::ToFaceAxes(
      face, image::FromFaceAxes(point.face, {2.0 * point.coordinate[0] - 3, 2.0 * point.coordinate[1] - 3, 1}));
  constexpr double kLeastOutwards = 0x1p-8;
  const double scale = 0.5 / std::max(outwards, kLeastOutwards);
  return {static_cast<float>(s * scale + 1.5), static_cast<float>(t * scale + 1.5), 0};
}

image::Gradients ImageAddress::Gradients(const ImageState& image, const SamplerView& sampler, uint32_t lane) const {
  image::Gradients gradients;
  if (!HasImplicitLod()) {
    for (uint32_t axis = 0; axis < layout_.axes; ++axis) {
      gradients.dx[axis] = Float(layout_.gradients, axis, info_.Has(isa::kG16), lane);
      gradients.dy[axis] = Float((layout_.gradients + layout_.coordinates) / 2, axis, info_.Has(isa::kG16), lane);
    }
    return gradients;
  }
  const auto at = [&](uint32_t other) {
    return image.dim == ImageDim::kCube ? SeenFromFace(OnFace(sampler, lane).face, sampler, other)
                                        : Position(image, other);
  };
  const auto difference = [&](uint32_t bit) {
    const std::array<float, 3> to = at(lane | bit);
    const std::array<float, 3> from = at(lane & ~bit);
    return std::array{to[0] - from[0], to[1] - from[1], to[2] - from[2]};
  };
  return {difference(1), difference(2)};
}

image::SampleRequest ImageAddress::Request(const ImageState& image, const SamplerView& sampler, uint32_t lane) const {
  image::SampleRequest request = {.reduction = sampler.reduction};
  if (image.dim == ImageDim::kCube) {
    const FacePoint point = OnFace(sampler, lane);
    request.coordinate = {point.coordinate[0] - 1, point.coordinate[1] - 1, 0};
    request.layer = point.cube;
    request.face = point.face;
  } else {
    request.coordinate = Position(image, lane);
    if (image.dim != ImageDim::k3D) request.layer = RoundSlice(Coordinate(SliceIndex(), lane), sampler);
  }
  for (uint32_t axis = 0; axis < layout_.axes && info_.Has(isa::kOffset); ++axis) {
    request.offset[axis] = static_cast<int32_t>(SignExtend(Bits(layout_.offset, 0, false, lane) >> 8 * axis, 6));
  }
  if (info_.Has(isa::kBias)) request.bias = Float(layout_.bias, 0, fields_.a16, lane);
  if (info_.Has(isa::kCompare)) request.reference = Float(layout_.compare, 0, false, lane);
  if (info_.Has(isa::kLod)) request.lod = Coordinate(layout_.coordinate_count, lane);
  if (info_.Has(isa::kMinLod)) request.min_lod = Coordinate(layout_.coordinate_count, lane);
  if (!info_.Has(isa::kLod | isa::kLodZero)) request.gradients = Gradients(image, sampler, lane);
  return request;
}

}  // namespace shrike::emulator

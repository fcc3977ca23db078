#include "oracle/image/sample.h"

#include <algorithm>
#include <bit>

#include "oracle/image/box.h"
#include "oracle/image/hull.h"
#include "oracle/image/interval.h"
#include "oracle/image/texel.h"
#include "oracle/value/conversion.h"
#include "oracle/value/float.h"
#include "runtime/image/footprint.h"
#include "runtime/image/layout.h"
#include "runtime/image/sampler.h"

namespace shrike::oracle {
namespace {

// Doubles hold every integer below this.
constexpr double kExactIntegers = 0x1p52;
// Drivers hold a LOD in fixed point, and saturate at about this.
constexpr double kDriverLodLimit = 15;

// The device subtracts in binary32.
Value Difference(const Value& a, const Value& b) {
  const uint64_t nominal = std::bit_cast<uint32_t>(static_cast<float>(a.AsFloat()) - static_cast<float>(b.AsFloat()));
  const Interval left = interval::Round(a.FloatBounds(), 32);
  const Interval right = interval::Round(b.FloatBounds(), 32);
  if (!interval::IsFinite(left) || !interval::IsFinite(right)) return UnknownFrom(nominal, 32, a, b);
  return Value::BoundedFloat(nominal, 32, interval::Round(interval::Subtract(left, right), 32));
}

// The difference across a quad along the axis whose lanes differ in `bit`. A driver may take the other pair of lanes.
Value Derivative(Precision precision, const std::array<TrackedVector, 4>& quad, uint32_t lane, uint32_t bit,
                 size_t axis) {
  const auto across = [&](uint32_t from) { return Difference(quad[from | bit][axis], quad[from & ~bit][axis]); };
  return precision == Precision::kVulkan ? Hull(across(lane), across(lane ^ 3), Reading::kFloat) : across(lane);
}

Value BoundChannel(const image::FormatInfo& format, uint64_t nominal, Interval bounds) {
  const unsigned width = format.value_bits;
  if (!interval::IsFinite(bounds)) return Value::Unknown(nominal, width);
  if (format.kind == TexelKind::kFloat) return Value::BoundedFloat(nominal, width, interval::Round(bounds, width));
  if (Magnitude(bounds) >= kExactIntegers) return Value::Unknown(nominal, width);
  return Value::BoundedInteger(nominal, width, static_cast<int64_t>(bounds.low), static_cast<int64_t>(bounds.high));
}

TexelResult MakeResult(const TrackedImage& image, const image::FormatInfo& format, const Box& box,
                       const TexelHull& hull, const image::Texel& nominal) {
  TexelResult result;
  for (size_t i = 0; i < nominal.size(); ++i) {
    Value value = Value::Exact(nominal[i], format.value_bits);
    if (box.undefined || hull.any_undefined) {
      value = Value::Undefined(nominal[i], format.value_bits);
    } else if (!box.is_point || !hull.all_exact) {
      value = BoundChannel(format, nominal[i], hull.channels[i]);
    }
    result.texel[i] = ToDeclared(image, format, value);
  }
  return result;
}

TexelResult CannotSample(const TrackedImage& image) { return {UndefinedTexel(image), ImageAccess::kOutOfBounds}; }

}  // namespace

TrackedRequest MakeRequest(const FloatContext& context, const DeclaredImage& declared, Values coordinate,
                           const std::optional<Value>& reference, bool projective) {
  TrackedRequest request = {.reference = reference};
  const size_t axes = declared.dim == ImageDim::kCube ? 3 : image::AxisCount(declared.dim);
  std::copy_n(coordinate.begin(), std::min(axes, coordinate.size()), request.coordinate.begin());
  if (coordinate.size() <= axes) return request;
  const Value& next = coordinate[axes];
  if (projective) {
    for (size_t axis = 0; axis < axes; ++axis) request.coordinate[axis] = FDiv(context, coordinate[axis], next);
    if (reference)
      request.reference =
          FDiv(context, *reference, next.width == reference->width ? next : FConvert(context, next, reference->width));
  } else if (declared.arrayed) {
    request.layer = next;
  }
  return request;
}

TrackedGradients ImplicitGradients(Precision precision, const std::array<TrackedVector, 4>& quad, uint32_t lane) {
  TrackedGradients gradients;
  for (size_t axis = 0; axis < 3; ++axis) {
    gradients.dx[axis] = Derivative(precision, quad, lane % 4, 1, axis);
    gradients.dy[axis] = Derivative(precision, quad, lane % 4, 2, axis);
  }
  return gradients;
}

TexelResult SampleImage(const TrackedImage& image, const SamplerState& sampler, const TrackedRequest& request) {
  const std::optional<image::Texture> texture = image::Texture::Make(image.state, image.bytes.size(), sampler);
  if (!texture) return CannotSample(image);
  const image::SampleRequest nominal = NominalRequest(request);
  const Box box = MakeBox(*texture, image.precision, request);
  return MakeResult(image, texture->format(), box, SampleHull(image, *texture, box, nominal.offset),
                    *image::Sample(image.state, image.bytes, sampler, nominal));
}

TexelResult GatherImage(const TrackedImage& image, const SamplerState& sampler, const TrackedRequest& request,
                        const Value& component) {
  const std::optional<image::Texture> texture = image::Texture::Make(image.state, image.bytes.size(), sampler);
  const image::SampleRequest nominal = NominalRequest(request);
  const auto channel = static_cast<uint32_t>(request.reference ? 0 : component.bits % 4);
  const std::optional<image::Texel> texel = image::Gather(image.state, image.bytes, sampler, nominal, channel);
  if (!texture || !texel) return CannotSample(image);
  Box box = MakeBox(*texture, image.precision, request);
  if (!request.reference) {
    box.undefined |= component.undefined || (component.exact() && component.bits > 3);
    if (!component.exact()) box.patches.clear();
  }
  return MakeResult(image, texture->format(), box, GatherHull(image, *texture, box, nominal.offset, channel), *texel);
}

TexelResult QueryImageLod(const TrackedImage& image, const SamplerState& sampler, const TrackedRequest& request) {
  const std::optional<image::Texture> texture = image::Texture::Make(image.state, image.bytes.size(), sampler);
  if (!texture) return CannotSample(image);
  const std::array<float, 2> nominal = *image::QueryLod(image.state, sampler, NominalRequest(request));
  const Box box = MakeBox(*texture, image.precision, request);
  std::array bounds = {interval::kEmpty, interval::kEmpty};
  for (const Patch& patch : box.patches) {
    bounds[0] = Join(bounds[0], {texture->LevelAt(patch.lod.low), texture->LevelAt(patch.lod.high)});
    bounds[1] = Join(bounds[1], patch.biased_lod);
  }
  if (image.precision == Precision::kVulkan && Magnitude(bounds[1]) > kDriverLodLimit) {
    bounds[1] = interval::kEverything;
  }
  TexelResult result = {UndefinedTexel(image)};
  for (size_t i = 0; i < nominal.size(); ++i) {
    Value value = Value::Float(nominal[i], 32);
    if (box.undefined || image.declared.dim != image.state.dim) {
      value = Value::Undefined(value.bits, 32);
    } else if (!box.is_point) {
      value = Value::BoundedFloat(value.bits, 32, interval::Round(bounds[i], 32));
    }
    result.texel[i] =
        image.declared.width == 32 ? value : FConvert({.precision = image.precision}, value, image.declared.width);
  }
  return result;
}

}  // namespace shrike::oracle

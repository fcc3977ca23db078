// Within one level, a linear filter is multilinear between texel centres, and a nearest filter is constant between
// texel edges. So the extremes over a box lie on the grid made of the box's ends and the centres, or edges, inside it.
// The same holds along the LOD, between whole levels. Weights are never negative, so the lowest result comes from the
// texels' lowest values, and the highest from their highest.
#include "oracle/image/hull.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "oracle/image/interval.h"
#include "oracle/image/texel.h"

namespace shrike::oracle {
namespace {

using Channels = std::array<Interval, 4>;

constexpr Channels kNoChannels = {interval::kEmpty, interval::kEmpty, interval::kEmpty, interval::kEmpty};
constexpr Channels kAnyChannels = {interval::kEverything, interval::kEverything, interval::kEverything,
                                   interval::kEverything};

// A box that spans more texels along an axis, or more layers, is not followed.
constexpr double kMaxSpan = 3;
// Relative to the texels. Covers the roundings of the sampler's weighted sum, and of ours.
constexpr double kSumError = 0x1p-44;
// Relative. A driver scales a coordinate in binary32, and filters at about the format's own precision.
constexpr double kDriverScaleError = 0x1p-21;
constexpr double kDriverFloatError = 0x1p-20;

void Include(Channels& hull, const Channels& part) {
  for (size_t i = 0; i < hull.size(); ++i) hull[i] = Join(hull[i], part[i]);
}

void AddWeighted(Channels& sum, const Channels& part, double weight) {
  for (size_t i = 0; i < sum.size(); ++i) {
    const Interval term = Widen(part[i], Magnitude(part[i]) * kSumError);
    sum[i] = interval::Add(sum[i], interval::Scale(term, weight));
  }
}

// The ends of a short range, and the numbers `phase` past an integer that lie between them.
std::vector<double> Stops(Interval range, double phase) {
  std::vector<double> stops = {range.low};
  for (double stop = std::floor(range.low - phase) + 1 + phase; stop < range.high;) stops.push_back(stop++);
  if (range.high > range.low) stops.push_back(range.high);
  return stops;
}

// The results of the comparison over two ranges. Each operator's answer can change only where they meet.
Interval CompareRanges(CompareOp op, Interval reference, Interval depth) {
  if (!interval::IsFinite(depth)) return {0, 1};
  const auto result = [&](double a, double b) { return image::Compare(op, a, b) ? 1.0 : 0.0; };
  const Interval ends = interval::Between(result(reference.low, depth.high), result(reference.high, depth.low));
  if (reference.high < depth.low || depth.high < reference.low) return ends;
  return Join(ends, {result(0, 0), result(0, 0)});
}

// How far a driver's filter may stray from a texel's channel: a unit in its last place.
double DriverError(const image::Channel& channel, Interval value) {
  using enum image::Numeric;
  // A channel that the format lacks is filtered too, by weights whose sum may round.
  if (channel.bits == 0) return Magnitude(value) * kDriverFloatError;
  if (channel.numeric != kSfloat && channel.numeric != kUfloat) {
    return std::ldexp(channel.numeric == kSnorm ? 2.0 : 1.0, -channel.bits);
  }
  if (channel.bits >= 32) return Magnitude(value) * kDriverFloatError + FormatOfWidth(32).min_normal;
  const int mantissa_bits = channel.bits - (channel.numeric == kSfloat ? 6 : 5);
  return std::ldexp(Magnitude(value), -mantissa_bits) + FormatOfWidth(16).min_normal;
}

class HullFinder {
 public:
  HullFinder(const TrackedImage& image, const image::Texture& texture, const Box& box,
             const std::array<int32_t, 3>& offset)
      : image_(image), texture_(texture), box_(box), offset_(offset), driver_(image.precision == Precision::kVulkan) {}

  // Joins `over_plane` for each patch and layer of the box.
  TexelHull Find(const auto& over_plane) {
    const uint32_t step = texture_.is_cube() ? image::kCubeFaces : 1;
    const uint32_t first = texture_.LayerAt(box_.layer.low);
    const uint32_t last = texture_.LayerAt(box_.layer.high);
    if (box_.patches.empty() || last - first > kMaxSpan * step) return {kAnyChannels, false};
    hull_.channels = kNoChannels;
    for (const Patch& patch : box_.patches) {
      for (uint32_t layer = first; layer <= last; layer += step)
        Include(hull_.channels, over_plane(patch, layer + patch.face));
    }
    return hull_;
  }

  Channels OverLods(const Patch& patch, uint32_t layer) {
    Channels hull = kNoChannels;
    if (patch.lod.low <= 0) hull = OverLevel(patch, {0, layer}, texture_.FilterAt(0));
    if (patch.lod.high <= 0) return hull;
    std::array<std::optional<Channels>, image::kMaxLevels> levels;
    const auto level = [&](uint32_t index) -> const Channels& {
      if (!levels.at(index)) levels[index] = OverLevel(patch, {index, layer}, texture_.FilterAt(patch.lod.high));
      return *levels[index];
    };
    for (const double stop : Stops({texture_.LevelAt(patch.lod.low), texture_.LevelAt(patch.lod.high)}, 0)) {
      const auto first = static_cast<uint32_t>(stop);
      if (stop == first) {
        Include(hull, level(first));
        continue;
      }
      Channels blend = {};
      AddWeighted(blend, level(first), 1 - (stop - first));
      AddWeighted(blend, level(first + 1), stop - first);
      Include(hull, blend);
    }
    return hull;
  }

  Channels OverGather(const Patch& patch, uint32_t layer, uint32_t component) {
    const auto position = Position(patch, 0);
    if (!position) return GiveUp();
    Channels hull = kNoChannels;
    for (const double x : Stops((*position)[0], 0.5)) {
      for (const double y : Stops((*position)[1], 0.5)) {
        for (size_t i = 0; i < hull.size(); ++i) {
          const auto index = [&](double at, size_t axis) {
            return static_cast<int64_t>(std::floor(at - 0.5)) + image::kGatherOrder[i][axis];
          };
          image::Footprint footprint;
          texture_.AddTexel({0, layer}, {index(x, 0), index(y, 1), 0}, 1, footprint);
          hull[i] = Join(hull[i], Blend(footprint, driver_)[component]);
        }
      }
    }
    return hull;
  }

 private:
  Channels GiveUp() {
    hull_.all_exact = false;
    return kAnyChannels;
  }

  // The patch in texels, unless it is too large.
  std::optional<std::array<Interval, 3>> Position(const Patch& patch, uint32_t level) const {
    std::array<Interval, 3> position = {};
    for (uint32_t axis = 0; axis < image::AxisCount(texture_.state().dim); ++axis) {
      Interval& range = position[axis];
      range = {texture_.Unnormalize(level, axis, patch.coordinate[axis].low, offset_[axis]),
               texture_.Unnormalize(level, axis, patch.coordinate[axis].high, offset_[axis])};
      if (driver_) range = Widen(range, kDriverTexelStep + Magnitude(range) * kDriverScaleError);
      if (range.high - range.low > kMaxSpan) return std::nullopt;
    }
    return position;
  }

  // Vulkan leaves open the weights of a filtered comparison, and of the three texels at a cube's corner.
  bool WeightsAreOpen(uint32_t level, const image::Vector& at) const {
    const double size = image::LevelExtent(texture_.state(), level)[0];
    const auto near_edge = [&](double texels) { return texels < 0.5 || texels > size - 0.5; };
    return driver_ && (box_.reference || (texture_.is_cube() && near_edge(at[0]) && near_edge(at[1])));
  }

  Channels OverLevel(const Patch& patch, image::Plane plane, Filter filter) {
    const auto position = Position(patch, plane.level);
    if (!position) return GiveUp();
    const double phase = filter == Filter::kLinear ? 0.5 : 0;
    const std::array stops = {Stops((*position)[0], phase), Stops((*position)[1], phase), Stops((*position)[2], phase)};
    Channels hull = kNoChannels;
    for (const double x : stops[0]) {
      for (const double y : stops[1]) {
        for (const double z : stops[2]) {
          image::Footprint footprint;
          texture_.AddFiltered(plane, filter, {x, y, z}, 1, footprint);
          Include(hull, Blend(footprint, WeightsAreOpen(plane.level, {x, y, z})));
        }
      }
    }
    return hull;
  }

  Channels Blend(const image::Footprint& footprint, bool any_weights) {
    any_weights |= footprint.taps().size() == 1 || texture_.format().kind != TexelKind::kFloat;
    Channels result = any_weights ? kNoChannels : Channels();
    for (const image::Tap& tap : footprint.taps()) {
      if (any_weights) {
        Include(result, TexelAt(tap.offset));
      } else {
        AddWeighted(result, TexelAt(tap.offset), tap.weight);
      }
    }
    return result;
  }

  const Channels& TexelAt(std::optional<uint32_t> offset) {
    for (const auto& [key, channels] : texels_) {
      if (key == offset) return channels;
    }
    return texels_.emplace_back(offset, ReadTexel(offset)).second;
  }

  Channels ReadTexel(std::optional<uint32_t> offset) {
    const image::FormatInfo& format = texture_.format();
    TrackedTexel texel;
    if (offset) {
      texel = LoadTexel(image_, format, *offset);
    } else {
      std::ranges::transform(texture_.BorderTexel(), texel.begin(),
                             [&](uint64_t bits) { return Value::Exact(bits, format.value_bits); });
    }
    Channels channels;
    for (size_t i = 0; i < channels.size(); ++i) {
      hull_.all_exact &= texel[i].exact();
      hull_.any_undefined |= texel[i].undefined;
      const bool floating = format.kind == TexelKind::kFloat;
      channels[i] = floating ? texel[i].FloatBounds() : texel[i].IntegerBounds();
      if (floating && driver_) channels[i] = Widen(channels[i], DriverError(format.channels[i], channels[i]));
    }
    if (const std::optional<Interval>& reference = box_.reference) {
      channels[0] = CompareRanges(texture_.sampler().compare,
                                  {texture_.ClampReference(reference->low), texture_.ClampReference(reference->high)},
                                  channels[0]);
      // The results are filtered as floats, by weights whose sum may round.
      if (driver_) channels[0] = Widen(channels[0], channels[0].high * kDriverFloatError);
    }
    return channels;
  }

  const TrackedImage& image_;
  const image::Texture& texture_;
  const Box& box_;
  std::array<int32_t, 3> offset_;
  bool driver_;
  TexelHull hull_;
  // By offset; the border has none.
  std::vector<std::pair<std::optional<uint32_t>, Channels>> texels_;
};

}  // namespace

TexelHull SampleHull(const TrackedImage& image, const image::Texture& texture, const Box& box,
                     const std::array<int32_t, 3>& offset) {
  HullFinder finder(image, texture, box, offset);
  return finder.Find([&](const Patch& patch, uint32_t layer) { return finder.OverLods(patch, layer); });
}

TexelHull GatherHull(const TrackedImage& image, const image::Texture& texture, const Box& box,
                     const std::array<int32_t, 3>& offset, uint32_t component) {
  HullFinder finder(image, texture, box, offset);
  return finder.Find([&](const Patch& patch, uint32_t layer) { return finder.OverGather(patch, layer, component); });
}

}  // namespace shrike::oracle

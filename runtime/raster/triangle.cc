// A primitive is clipped (Sutherland and Hodgman) to the depth range and to a wide guard band; a scissor stands in for
// the four sides of the view volume. Its corners are snapped to 1/256 pixel, and coverage is decided exactly by integer
// edge functions (Pineda), with the top-left rule for ties. Clipping carries weights, and no attributes.
#include "runtime/raster/triangle.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace shrike::raster {
namespace {

constexpr int kSubPixelBits = 8;
constexpr double kGuardBand = 32;

// A position is inside if its dot product with each plane is not negative.
constexpr ClipPosition kPlanes[] = {
    {0, 0, 1, 0},           {0, 0, -1, 1},         {1, 0, 0, kGuardBand},
    {-1, 0, 0, kGuardBand}, {0, 1, 0, kGuardBand}, {0, -1, 0, kGuardBand},
};

struct ClipVertex {
  ClipPosition position;
  Weights weights;
};

double Distance(const ClipVertex& vertex, const ClipPosition& plane) {
  return std::inner_product(plane.begin(), plane.end(), vertex.position.begin(), 0.0);
}

// Always from the inside out, so that two primitives that share an edge get the same point.
ClipVertex Intersect(ClipVertex inside, const ClipVertex& outside, const ClipPosition& plane) {
  const double share = Distance(inside, plane) / (Distance(inside, plane) - Distance(outside, plane));
  for (size_t i = 0; i < 4; ++i) inside.position[i] = std::lerp(inside.position[i], outside.position[i], share);
  for (size_t i = 0; i < 3; ++i) inside.weights[i] = std::lerp(inside.weights[i], outside.weights[i], share);
  return inside;
}

std::vector<ClipVertex> Clip(const std::array<ClipPosition, 3>& positions) {
  std::vector<ClipVertex> polygon = {{positions[0], {1, 0, 0}}, {positions[1], {0, 1, 0}}, {positions[2], {0, 0, 1}}};
  for (const ClipPosition& plane : kPlanes) {
    std::vector<ClipVertex> kept;
    for (size_t i = 0; i < polygon.size(); ++i) {
      const ClipVertex& from = polygon[i];
      const ClipVertex& to = polygon[(i + 1) % polygon.size()];
      const bool inside = Distance(from, plane) >= 0;
      if (inside) kept.push_back(from);
      if (inside != (Distance(to, plane) >= 0)) {
        kept.push_back(inside ? Intersect(from, to, plane) : Intersect(to, from, plane));
      }
    }
    polygon = std::move(kept);
  }
  return polygon;
}

int64_t Snap(double normalized, double origin, double size) {
  return std::llrint(
      std::ldexp(origin + (std::clamp(normalized, -kGuardBand, kGuardBand) + 1) * size / 2, kSubPixelBits));
}

int64_t Center(int32_t pixel) { return (2 * int64_t{pixel} + 1) << (kSubPixelBits - 1); }

// The first pixel whose centre is not before `coordinate`.
int32_t FirstPixel(double coordinate, uint32_t limit) {
  return static_cast<int32_t>(std::clamp<double>(std::ceil(coordinate - 0.5), 0, limit));
}

Box Scissor(const Viewport& viewport, uint32_t width, uint32_t height) {
  const auto [top, bottom] = std::minmax({viewport.y, viewport.y + viewport.height});
  return {FirstPixel(viewport.x, width), FirstPixel(top, height), FirstPixel(viewport.x + viewport.width, width),
          FirstPixel(bottom, height)};
}

}  // namespace

std::vector<Triangle> Triangle::SetUp(const std::array<ClipPosition, 3>& positions, const Viewport& viewport,
                                      uint32_t width, uint32_t height) {
  for (const ClipPosition& position : positions) {
    if (!std::ranges::all_of(position, [](double value) { return std::isfinite(value); })) return {};
  }
  std::vector<Corner> corners;
  for (const auto& [position, weights] : Clip(positions)) {
    const auto [x, y, z, w] = position;
    // Only a primitive that passes through the eye, and so is seen edge on, keeps such a point.
    if (w <= 0) return {};
    corners.push_back({.x = Snap(x / w, viewport.x, viewport.width),
                       .y = Snap(y / w, viewport.y, viewport.height),
                       .depth = std::lerp(viewport.min_depth, viewport.max_depth, z / w),
                       .inverse_w = 1 / w,
                       .weights = weights});
  }
  std::vector<Triangle> triangles;
  for (size_t i = 2; i < corners.size(); ++i) {
    const Triangle triangle({corners[0], corners[i - 1], corners[i]},
                            {positions[0][3], positions[1][3], positions[2][3]}, Scissor(viewport, width, height));
    if (triangle.double_area_ != 0) triangles.push_back(triangle);
  }
  return triangles;
}

Triangle::Triangle(const std::array<Corner, 3>& corners, const Weights& primitive_w, const Box& scissor)
    : corners_(corners), primitive_w_(primitive_w) {
  const int64_t signed_area = EdgeFunction(0, corners[0].x, corners[0].y);
  front_facing_ = signed_area < 0;
  double_area_ = std::abs(signed_area);
  if (front_facing_) std::swap(corners_[1], corners_[2]);
  const auto [left, right] = std::minmax({corners[0].x, corners[1].x, corners[2].x});
  const auto [top, bottom] = std::minmax({corners[0].y, corners[1].y, corners[2].y});
  const auto pixel = [](int64_t coordinate) { return static_cast<int32_t>(coordinate >> kSubPixelBits); };
  bounds_ = {std::max(scissor.left, pixel(left)), std::max(scissor.top, pixel(top)),
             std::min(scissor.right, pixel(right) + 1), std::min(scissor.bottom, pixel(bottom) + 1)};
}

int64_t Triangle::EdgeFunction(size_t corner, int64_t x, int64_t y) const {
  const Corner& from = corners_[(corner + 1) % 3];
  const Corner& to = corners_[(corner + 2) % 3];
  return (to.x - from.x) * (y - from.y) - (to.y - from.y) * (x - from.x);
}

bool Triangle::Covers(int32_t x, int32_t y) const {
  for (size_t corner = 0; corner < 3; ++corner) {
    const Corner& from = corners_[(corner + 1) % 3];
    const Corner& to = corners_[(corner + 2) % 3];
    const bool top_or_left = to.y < from.y || (to.y == from.y && to.x > from.x);
    if (EdgeFunction(corner, Center(x), Center(y)) < (top_or_left ? 0 : 1)) return false;
  }
  return bounds_.Contains(x, y);
}

Sample Triangle::At(int32_t x, int32_t y) const {
  Sample sample = {.depth = corners_[0].depth};
  for (size_t i = 0; i < 3; ++i) {
    const Corner& corner = corners_[i];
    const double share = static_cast<double>(EdgeFunction(i, Center(x), Center(y))) / static_cast<double>(double_area_);
    sample.depth += share * (corner.depth - corners_[0].depth);
    sample.inverse_w += share * corner.inverse_w;
    for (size_t j = 0; j < 3; ++j) sample.perspective[j] += share * corner.inverse_w * corner.weights[j];
  }
  for (size_t j = 0; j < 3; ++j) {
    sample.linear[j] = sample.perspective[j] * primitive_w_[j];
    sample.perspective[j] /= sample.inverse_w;
  }
  return sample;
}

}  // namespace shrike::raster

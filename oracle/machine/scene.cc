// Rays against triangles, by Möller and Trumbore's method, and against boxes.
//
// The arithmetic is on intervals of doubles. Rounding never reverses the order of two numbers, so the result for any
// ray within the bounds lies within the result for the bounds, with no allowance added.
#include "oracle/machine/scene.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

namespace shrike::oracle {
namespace {

constexpr Interval kAnyNumber = {-std::numeric_limits<double>::infinity(), std::numeric_limits<double>::infinity()};
// So that a ray without an end still has a far point.
constexpr double kFarthest = 1e30;

Interval Around(std::initializer_list<double> numbers) {
  if (std::ranges::any_of(numbers, [](double number) { return std::isnan(number); })) return kAnyNumber;
  return {std::min(numbers), std::max(numbers)};
}

Interval operator+(Interval a, Interval b) { return Around({a.low + b.low, a.high + b.high}); }
Interval operator-(Interval a, Interval b) { return Around({a.low - b.high, a.high - b.low}); }
Interval operator*(Interval a, Interval b) {
  return Around({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high});
}
Interval operator/(Interval a, Interval b) {
  return b.Contains(0) ? kAnyNumber : Around({a.low / b.low, a.low / b.high, a.high / b.low, a.high / b.high});
}

Interval Just(double number) { return Around({number}); }

Bounds3 PointAt(std::span<const float> floats, size_t index) {
  return {Just(floats[3 * index]), Just(floats[3 * index + 1]), Just(floats[3 * index + 2])};
}

Bounds3 Difference(const Bounds3& a, const Bounds3& b) { return {a[0] - b[0], a[1] - b[1], a[2] - b[2]}; }
Interval InnerProduct(const Bounds3& a, const Bounds3& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }
Bounds3 CrossProduct(const Bounds3& a, const Bounds3& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

Bounds3 Transformed(const ScenePrimitive::Transform& matrix, const Bounds3& vector, bool is_point) {
  Bounds3 result = is_point ? PointAt(matrix, 3) : Bounds3();
  for (size_t column = 0; column < 3; ++column) {
    for (size_t row = 0; row < 3; ++row) result[row] = result[row] + Just(matrix[3 * column + row]) * vector[column];
  }
  return result;
}

Truth AtMost(Interval a, Interval b) {
  return a.high <= b.low ? Truth::kYes : a.low > b.high ? Truth::kNo : Truth::kMaybe;
}

// A device may take a box for larger than it is. Ours reports one that the box around the ray touches.
void MeetBox(const ScenePrimitive& box, const RayBounds& ray, Meeting& meeting) {
  const Interval tmax = {std::min(ray.tmax.low, kFarthest), std::min(ray.tmax.high, kFarthest)};
  meeting.hits = Truth::kYes;
  for (size_t axis = 0; axis < 3; ++axis) {
    const Interval near = meeting.origin[axis] + ray.tmin * meeting.direction[axis];
    const Interval far = meeting.origin[axis] + tmax * meeting.direction[axis];
    const Interval least = Just(box.points[axis]);
    const Interval greatest = Just(box.points[3 + axis]);
    meeting.hits = std::min({meeting.hits, std::max(AtMost(least, near), AtMost(least, far)),
                             std::max(AtMost(near, greatest), AtMost(far, greatest))});
  }
}

void MeetTriangle(const ScenePrimitive& triangle, const RayBounds& ray, Meeting& meeting) {
  const Bounds3 corner = PointAt(triangle.points, 0);
  const Bounds3 first_edge = Difference(PointAt(triangle.points, 1), corner);
  const Bounds3 second_edge = Difference(PointAt(triangle.points, 2), corner);
  const Bounds3 from_corner = Difference(meeting.origin, corner);
  const Bounds3 p = CrossProduct(meeting.direction, second_edge);
  const Bounds3 q = CrossProduct(from_corner, first_edge);
  const Interval determinant = InnerProduct(first_edge, p);
  if (determinant == Interval()) return;
  const auto [u, v] = meeting.barycentrics = {InnerProduct(from_corner, p) / determinant,
                                              InnerProduct(meeting.direction, q) / determinant};
  meeting.distance = InnerProduct(second_edge, q) / determinant;
  meeting.is_front_face = determinant.low > 0;
  meeting.hits = std::min({AtMost({}, u), AtMost({}, v), AtMost(u + v, Just(1)), AtMost(ray.tmin, meeting.distance),
                           AtMost(meeting.distance, ray.tmax)});
  if (determinant.Contains(0)) meeting.hits = Truth::kMaybe;
}

}  // namespace

std::vector<ScenePrimitive> ReadScene(ByteSpan bytes) {
  std::vector<ScenePrimitive> scene(std::min<size_t>(bytes.size() / sizeof(ScenePrimitive), kMaxScenePrimitives));
  if (!scene.empty()) std::memcpy(scene.data(), bytes.data(), scene.size() * sizeof(ScenePrimitive));
  return scene;
}

Meeting Meet(const ScenePrimitive& primitive, const RayBounds& ray) {
  Meeting meeting = {.origin = Transformed(primitive.world_to_object, ray.origin, /*is_point=*/true),
                     .direction = Transformed(primitive.world_to_object, ray.direction, /*is_point=*/false)};
  (primitive.is_box != 0 ? MeetBox : MeetTriangle)(primitive, ray, meeting);
  return meeting;
}

}  // namespace shrike::oracle

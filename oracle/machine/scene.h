// Where a ray meets the primitives of a scene, if the ray is known only within bounds.
#pragma once

#include <array>
#include <vector>

#include "oracle/value/value.h"
#include "runtime/base/bytes.h"
#include "runtime/device/ray.h"

namespace shrike::oracle {

using Bounds3 = std::array<Interval, 3>;

struct RayBounds {
  Bounds3 origin;
  Interval tmin;
  Bounds3 direction;
  Interval tmax;
};

// Of all the rays within some bounds. The lesser of two is their conjunction.
enum class Truth : uint8_t { kNo, kMaybe, kYes };

struct Meeting {
  Truth hits = Truth::kNo;
  // The ray in object space.
  Bounds3 origin = {};
  Bounds3 direction = {};
  // Of a triangle that it hits.
  Interval distance = {};
  std::array<Interval, 2> barycentrics = {};
  bool is_front_face = false;
};

// Any bytes are a scene.
std::vector<ScenePrimitive> ReadScene(ByteSpan bytes);

Meeting Meet(const ScenePrimitive& primitive, const RayBounds& ray);

}  // namespace shrike::oracle

// Seeded scenes, and the transforms of their instances.
#pragma once

#include <utility>

#include "runtime/base/bytes.h"
#include "runtime/base/random.h"
#include "runtime/device/ray.h"

namespace shrike::oracle {

// From object to world space, and back. Each is exactly the other's inverse.
std::pair<ScenePrimitive::Transform, ScenePrimitive::Transform> SeededTransforms(Random& random);

// The memory of an acceleration structure. About half of all rays from near the origin meet each primitive.
Bytes SeededScene(Random& random, bool varied);

}  // namespace shrike::oracle

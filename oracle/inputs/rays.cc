#include "oracle/inputs/rays.h"

#include <cstring>
#include <tuple>

namespace shrike::oracle {
namespace {

// Most rays start within a few units of the origin. So primitives lie a little further out, and are large.
constexpr int32_t kSceneReach = 96;

ScenePrimitive SeededPrimitive(Random& random, bool varied) {
  ScenePrimitive primitive = {.is_box = varied && random.OneIn(4),
                              .is_opaque = random.OneIn(2),
                              .mask = varied && random.OneIn(4) ? random.Below(256) : 0xff,
                              .instance = random.Below(4),
                              .custom_index = random.Below(4),
                              .record_offset = random.Below(4),
                              .geometry = random.Below(4),
                              .primitive = random.Below(4)};
  std::tie(primitive.object_to_world, primitive.world_to_object) = SeededTransforms(random);
  const auto far = [&] { return static_cast<float>(random.Between(kSceneReach / 2, kSceneReach)); };
  const auto near = [&] { return static_cast<float>(random.Between(-8, 8)) / 4; };
  if (primitive.is_box != 0) {
    primitive.points = {near(), -far(), -far(), far(), far(), far()};
  } else {
    primitive.points = {-far(), -far(), near(), far(), -far(), near(), near(), far(), near()};
  }
  return primitive;
}

}  // namespace

std::pair<ScenePrimitive::Transform, ScenePrimitive::Transform> SeededTransforms(Random& random) {
  ScenePrimitive::Transform forward = {};
  ScenePrimitive::Transform back = {};
  const uint32_t turn = random.Below(3);
  for (uint32_t from = 0; from < 3; ++from) {
    const uint32_t to = (from + turn) % 3;
    const float scale = random.Pick({1.0F, -1.0F, 2.0F, -0.5F});
    const float shift = static_cast<float>(random.Between(-8, 8)) / 4;
    forward[3 * from + to] = scale;
    forward[9 + to] = shift;
    back[3 * to + from] = 1 / scale;
    back[9 + from] = -shift / scale;
  }
  return {forward, back};
}

// With one primitive, no result depends on the order of traversal.
Bytes SeededScene(Random& random, bool varied) {
  Bytes bytes(sizeof(ScenePrimitive) * (varied ? random.Pick({1, 1, 2, 3}) : 1));
  for (size_t offset = 0; offset < bytes.size(); offset += sizeof(ScenePrimitive)) {
    const ScenePrimitive primitive = SeededPrimitive(random, varied);
    std::memcpy(&bytes[offset], &primitive, sizeof(primitive));
  }
  return bytes;
}

}  // namespace shrike::oracle

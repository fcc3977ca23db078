// What the device gives a shader that traces rays: a log of its calls, and scenes for its ray queries.
// docs/rays.md has the model.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

// Its header is large, and most users of this one do not need it.
namespace spv {
enum class Op : unsigned;
}

namespace shrike {

// The record of Case::calls is a header, and then an entry of equal size for each of the invocation's first calls.
namespace call_log {

inline constexpr uint32_t kEntries = 16;

// Byte offsets in the header.
inline constexpr uint32_t kCount = 0;        // All calls, also those without an entry.
inline constexpr uint32_t kHasHit = 4;       // 1 once a reported hit has been accepted.
inline constexpr uint32_t kHitDistance = 8;  // That of the last such hit.
inline constexpr uint32_t kHeaderBytes = 16;

// An entry holds the kind of call in its first word, and then the arguments. The data that the call passes follows at
// this offset, with a word for each scalar, or two for one of 64 bits.
inline constexpr uint32_t kData = 64;

enum class Kind : uint8_t { kNone, kTrace, kCallable, kReport };

constexpr uint64_t RecordBytes(uint64_t data_scalars) { return kHeaderBytes + kEntries * (kData + 8 * data_scalars); }
constexpr uint32_t EntryBytes(uint32_t record_bytes) { return (record_bytes - kHeaderBytes) / kEntries / 4 * 4; }

}  // namespace call_log

// The bits of SPIR-V's ray flags.
namespace ray_flag {
inline constexpr uint32_t kOpaque = 1;
inline constexpr uint32_t kNotOpaque = 2;
inline constexpr uint32_t kEndsAtFirstHit = 4;
inline constexpr uint32_t kCullBack = 16;
inline constexpr uint32_t kCullFront = 32;
inline constexpr uint32_t kCullOpaque = 64;
inline constexpr uint32_t kCullNotOpaque = 128;
inline constexpr uint32_t kSkipTriangles = 256;
inline constexpr uint32_t kSkipBoxes = 512;
}  // namespace ray_flag

// The memory of an acceleration structure is an array of these. Each primitive is an instance of its own.
struct ScenePrimitive {
  // Four columns of three.
  using Transform = std::array<float, 12>;

  uint32_t is_box = 0;
  uint32_t is_opaque = 0;
  uint32_t mask = 0;
  uint32_t instance = 0;
  uint32_t custom_index = 0;
  uint32_t record_offset = 0;
  uint32_t geometry = 0;
  uint32_t primitive = 0;
  // In object space: a triangle's three vertices, or a box's least and greatest corners.
  std::array<float, 9> points = {};
  Transform object_to_world = {};
  Transform world_to_object = {};
};

// Later ones are not part of the scene.
inline constexpr uint32_t kMaxScenePrimitives = 8;

// The state of a ray query is so many values of 32 bits.
inline constexpr uint32_t kRayQueryWords = 16;

// What a ray query can be asked.
enum class RayValue : uint8_t {
  kType,
  kTmin,
  kFlags,
  kWorldOrigin,
  kWorldDirection,
  kIsOpaqueBox,
  kDistance,
  kCustomIndex,
  kInstance,
  kRecordOffset,
  kGeometry,
  kPrimitive,
  kBarycentrics,
  kIsFrontFace,
  kObjectOrigin,
  kObjectDirection,
  kObjectToWorld,
  kWorldToObject,
  kVertices,
};

inline constexpr auto kRayValueNames = std::to_array<std::string_view>(
    {"type", "tmin", "flags", "world_origin", "world_direction", "is_opaque_box", "distance", "custom_index",
     "instance", "record_offset", "geometry", "primitive", "barycentrics", "is_front_face", "object_origin",
     "object_direction", "object_to_world", "world_to_object", "vertices"});

struct RayValueTraits {
  enum class Scalar : uint8_t { kInteger, kFloat, kBool };
  enum class Of : uint8_t { kRay, kCandidate, kEitherHit };

  RayValue value;
  spv::Op opcode;
  Of of = Of::kEitherHit;
  Scalar scalar = Scalar::kInteger;
  uint32_t components = 1;
  // The columns of a matrix, or the vertices of a triangle.
  uint32_t vectors = 1;
};

const RayValueTraits& TraitsOf(RayValue value);
// Null unless the instruction asks a ray query for a value.
const RayValueTraits* FindRayValue(spv::Op opcode);

}  // namespace shrike

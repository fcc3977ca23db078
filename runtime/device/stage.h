// Shader stages, and the records through which every engine sees their inputs and outputs.
//
// A record holds all the inputs, or all the outputs, of one invocation, vertex or patch. It starts with the built-ins,
// each at a fixed offset. Location L, component C follows at LocationOffset(L, C). An 8- or 16-bit value lies in the
// low bytes of its component, a 64-bit value takes two components, and a Boolean is a word that is 0 or 1.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

// Its header is large, and most users of this one do not need it.
namespace spv {
enum class ExecutionModel : unsigned;
}

namespace shrike {

// Stored IR holds these numbers, so a new stage goes at the end.
enum class Stage : uint8_t {
  kVertex,
  kTessControl,
  kTessEval,
  kGeometry,
  kFragment,
  kCompute,
  kTask,
  kMesh,
  kRayGeneration,
  kIntersection,
  kAnyHit,
  kClosestHit,
  kMiss,
  kCallable,
};

// All that differs from stage to stage by a mere fact. To add a stage, start with its row in stage.cc.
struct StageTraits {
  Stage stage;
  // In stored files, options and messages.
  std::string_view name;
  spv::ExecutionModel model;
  // Of a GLSL file, in glslc's `#pragma shader_stage`, and in an HLSL profile.
  std::string_view extension;
  std::string_view pragma;
  std::string_view profile;
  // Whether its invocations form workgroups, which have a size, built-ins and memory.
  bool has_workgroups = false;
  // Whether each invocation has a record of inputs and one of outputs.
  bool has_records = true;
  // Whether it also reads a record for each vertex of a primitive.
  bool reads_vertices = false;
  // Whether each invocation has a record of inputs, with or without one of outputs.
  bool has_inputs = true;
  // Whether the invocations of a patch or a workgroup write the same outputs.
  bool shares_outputs = false;
  // Whether Vulkan promises that no invocation is run twice.
  bool runs_once = false;
};

// In the order of their numbers.
std::span<const StageTraits> AllStages();
const StageTraits& TraitsOf(Stage stage);
inline std::string_view StageName(Stage stage) { return TraitsOf(stage).name; }
std::optional<Stage> FindStage(std::string_view name);
std::optional<Stage> FindStage(spv::ExecutionModel model);

class StageSet {
 public:
  constexpr StageSet() = default;
  // So that a table can name a lone stage.
  constexpr StageSet(Stage stage) : bits_(1U << static_cast<uint8_t>(stage)) {}

  constexpr bool contains(Stage stage) const { return (bits_ & StageSet(stage).bits_) != 0; }
  constexpr StageSet With(StageSet others) const {
    others.bits_ |= bits_;
    return others;
  }

 private:
  uint32_t bits_ = 0;
};

constexpr StageSet operator|(StageSet a, StageSet b) { return a.With(b); }
constexpr StageSet operator|(Stage a, Stage b) { return StageSet(a).With(b); }

inline constexpr StageSet kTessellationStages = Stage::kTessControl | Stage::kTessEval;
inline constexpr StageSet kStagesBeforeRaster = Stage::kVertex | kTessellationStages | Stage::kGeometry;
inline constexpr StageSet kMeshStages = Stage::kTask | Stage::kMesh;
// Those that run for a primitive that a ray meets, those that run for any ray, and all of a ray tracing pipeline.
inline constexpr StageSet kHitStages = Stage::kIntersection | Stage::kAnyHit | Stage::kClosestHit;
inline constexpr StageSet kStagesOnRays = kHitStages | Stage::kMiss;
inline constexpr StageSet kRayStages = kStagesOnRays | Stage::kRayGeneration | Stage::kCallable;
inline constexpr StageSet kTracingStages = Stage::kRayGeneration | Stage::kClosestHit | Stage::kMiss;
// Those that share a payload with the stage that started them, or with the one that they start.
inline constexpr StageSet kStagesWithPayload =
    kMeshStages | Stage::kAnyHit | Stage::kClosestHit | Stage::kMiss | Stage::kCallable;

// Byte offsets in a record. Stored cases and IR hold these numbers, so they never change.
namespace slot {
inline constexpr uint32_t kPosition = 0;         // 4 floats. FragCoord in a fragment shader.
inline constexpr uint32_t kClipDistance = 16;    // 8 floats.
inline constexpr uint32_t kCullDistance = 48;    // 8 floats.
inline constexpr uint32_t kTessLevelOuter = 80;  // 4 floats.
inline constexpr uint32_t kTessLevelInner = 96;  // 2 floats.
inline constexpr uint32_t kPointCoord = 104;     // 2 floats.
inline constexpr uint32_t kTessCoord = 112;      // 3 floats.
inline constexpr uint32_t kPointSize = 124;
inline constexpr uint32_t kSamplePosition = 128;  // 2 floats.
inline constexpr uint32_t kFragDepth = 136;
inline constexpr uint32_t kSampleMask = 140;
inline constexpr uint32_t kSampleId = 144;
inline constexpr uint32_t kFrontFacing = 148;
// Input: the invocation starts as a helper. Shaders read the current state instead, which a demote changes.
inline constexpr uint32_t kHelperInvocation = 152;
inline constexpr uint32_t kVertexIndex = 156;
inline constexpr uint32_t kInstanceIndex = 160;
inline constexpr uint32_t kBaseVertex = 164;
inline constexpr uint32_t kBaseInstance = 168;
inline constexpr uint32_t kDrawIndex = 172;
inline constexpr uint32_t kPrimitiveId = 176;
inline constexpr uint32_t kInvocationId = 180;
inline constexpr uint32_t kPatchVertices = 184;
inline constexpr uint32_t kLayer = 188;
inline constexpr uint32_t kViewportIndex = 192;
inline constexpr uint32_t kViewIndex = 196;
inline constexpr uint32_t kDeviceIndex = 200;
inline constexpr uint32_t kFragStencilRef = 204;
inline constexpr uint32_t kShadingRate = 208;
inline constexpr uint32_t kCullPrimitive = 212;
inline constexpr uint32_t kPrimitiveIndices = 216;        // Up to 3 words.
inline constexpr uint32_t kBaryCoord = kTessCoord;        // 3 floats.
inline constexpr uint32_t kBaryCoordNoPerspective = 228;  // 3 floats.

// The device's own words, which are zero at launch. Nothing else writes at or above kFirstDeviceWord.
inline constexpr uint32_t kFirstDeviceWord = 240;
// Fragment output: set to 1 by a terminate or demote of an invocation that did not start as a helper.
inline constexpr uint32_t kDiscarded = 240;
// Geometry output: how many vertices the invocation emitted.
inline constexpr uint32_t kEmittedCount = 244;
// Emitted vertex: its stream.
inline constexpr uint32_t kStream = 248;
// Emitted vertex: bit S is set if the primitive of stream S was ended after this vertex and before the next one.
inline constexpr uint32_t kEndsPrimitive = 252;
// A mesh workgroup's numbers of vertices and primitives, or the numbers of mesh workgroups that a task launches.
inline constexpr uint32_t kGroupCounts = 240;
// Any-hit output: a HitVerdict.
inline constexpr uint32_t kHitVerdict = 240;

// The ray tracing stages have no locations, and their own built-ins lie there instead.
inline constexpr uint32_t kLaunchId = 256;            // 3 words.
inline constexpr uint32_t kLaunchSize = 268;          // 3 words.
inline constexpr uint32_t kWorldRayOrigin = 280;      // 3 floats.
inline constexpr uint32_t kWorldRayDirection = 292;   // 3 floats.
inline constexpr uint32_t kObjectRayOrigin = 304;     // 3 floats.
inline constexpr uint32_t kObjectRayDirection = 316;  // 3 floats.
inline constexpr uint32_t kRayTmin = 328;
inline constexpr uint32_t kRayTmax = 332;
inline constexpr uint32_t kRayFlags = 336;
inline constexpr uint32_t kCullMask = 340;
inline constexpr uint32_t kInstanceId = 344;
inline constexpr uint32_t kInstanceCustomIndex = 348;
inline constexpr uint32_t kGeometryIndex = 352;
inline constexpr uint32_t kHitKind = 356;
inline constexpr uint32_t kObjectToWorld = 360;  // 4 columns of 3 floats.
inline constexpr uint32_t kWorldToObject = 408;  // 4 columns of 3 floats.
inline constexpr uint32_t kHitVertices = 456;    // 3 vertices of 3 floats.
// What follows them: the attributes of the hit, laid out as a payload is.
inline constexpr uint32_t kHitAttributes = 496;
}  // namespace slot

enum class HitVerdict : uint8_t { kAccepted, kIgnored, kEndsRay };

inline constexpr uint32_t kBuiltInBytes = 256;
inline constexpr uint32_t kMaxLocations = 128;
// A fragment output with Index 1, for dual-source blending, lies this many locations above its own.
inline constexpr uint32_t kSecondSourceLocation = 8;

constexpr uint32_t LocationOffset(uint32_t location, uint32_t component = 0) {
  return kBuiltInBytes + 16 * location + 4 * component;
}

// Where the built-ins of the stage's records end.
constexpr uint32_t BuiltInBytesOf(Stage stage) {
  return kRayStages.contains(stage) ? slot::kHitAttributes : kBuiltInBytes;
}

// "Position[2]" or "location 1 component 3".
std::string DescribeSlot(Stage stage, uint32_t offset);

}  // namespace shrike

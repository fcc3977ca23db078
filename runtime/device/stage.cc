#include "runtime/device/stage.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <spirv/unified1/spirv.hpp11>

namespace shrike {
namespace {

constexpr auto kStageTraits = [] {
  using enum Stage;
  using enum spv::ExecutionModel;
  const auto on_vertices = [](StageTraits traits) {
    traits.reads_vertices = true;
    traits.shares_outputs = traits.stage == kTessControl;
    return traits;
  };
  const auto in_workgroups = [](StageTraits traits) {
    traits.has_workgroups = true;
    traits.has_records = false;
    traits.has_inputs = traits.shares_outputs = traits.stage != kCompute;
    return traits;
  };
  const auto once = [](StageTraits traits) {
    traits.runs_once = true;
    return traits;
  };
  return std::to_array<StageTraits>({
      {kVertex, "vertex", Vertex, "vert", "vertex", "vs"},
      on_vertices({kTessControl, "tess_control", TessellationControl, "tesc", "tesscontrol", "hs"}),
      on_vertices({kTessEval, "tess_eval", TessellationEvaluation, "tese", "tesseval", "ds"}),
      on_vertices({kGeometry, "geometry", Geometry, "geom", "geometry", "gs"}),
      once({kFragment, "fragment", Fragment, "frag", "fragment", "ps"}),
      once(in_workgroups({kCompute, "compute", GLCompute, "comp", "compute", "cs"})),
      in_workgroups({kTask, "task", TaskEXT, "task", "task", "as"}),
      in_workgroups({kMesh, "mesh", MeshEXT, "mesh", "mesh", "ms"}),
      once({kRayGeneration, "ray_generation", RayGenerationKHR, "rgen", "raygen", "lib"}),
      {kIntersection, "intersection", IntersectionKHR, "rint", "intersect", "lib"},
      {kAnyHit, "any_hit", AnyHitKHR, "rahit", "anyhit", "lib"},
      once({kClosestHit, "closest_hit", ClosestHitKHR, "rchit", "closest", "lib"}),
      once({kMiss, "miss", MissKHR, "rmiss", "miss", "lib"}),
      once({kCallable, "callable", CallableKHR, "rcall", "callable", "lib"}),
  });
}();

std::optional<Stage> FindStageBy(auto field, auto value) {
  const auto* found = std::ranges::find(kStageTraits, value, field);
  return found == kStageTraits.end() ? std::nullopt : std::optional(found->stage);
}

struct BuiltIn {
  std::string_view name;
  uint32_t offset;
  uint32_t words = 1;
  // Where it has bytes that mean something else in other stages. Such rows come first.
  std::optional<StageSet> stages = {};
};

constexpr auto kBuiltIns = std::to_array<BuiltIn>({
    {"BaryCoord", slot::kBaryCoord, 3, Stage::kFragment},
    {"the count of vertices", slot::kGroupCounts, 1, Stage::kMesh},
    {"the count of primitives", slot::kGroupCounts + 4, 1, Stage::kMesh},
    {"the count of mesh workgroups", slot::kGroupCounts, 3, Stage::kTask},
    {"the verdict on the hit", slot::kHitVerdict, 1, Stage::kAnyHit},
    {"Position", slot::kPosition, 4},
    {"ClipDistance", slot::kClipDistance, 8},
    {"CullDistance", slot::kCullDistance, 8},
    {"TessLevelOuter", slot::kTessLevelOuter, 4},
    {"TessLevelInner", slot::kTessLevelInner, 2},
    {"PointCoord", slot::kPointCoord, 2},
    {"TessCoord", slot::kTessCoord, 3},
    {"PointSize", slot::kPointSize},
    {"SamplePosition", slot::kSamplePosition, 2},
    {"FragDepth", slot::kFragDepth},
    {"SampleMask", slot::kSampleMask},
    {"SampleId", slot::kSampleId},
    {"FrontFacing", slot::kFrontFacing},
    {"HelperInvocation", slot::kHelperInvocation},
    {"VertexIndex", slot::kVertexIndex},
    {"InstanceIndex", slot::kInstanceIndex},
    {"BaseVertex", slot::kBaseVertex},
    {"BaseInstance", slot::kBaseInstance},
    {"DrawIndex", slot::kDrawIndex},
    {"PrimitiveId", slot::kPrimitiveId},
    {"InvocationId", slot::kInvocationId},
    {"PatchVertices", slot::kPatchVertices},
    {"Layer", slot::kLayer},
    {"ViewportIndex", slot::kViewportIndex},
    {"ViewIndex", slot::kViewIndex},
    {"DeviceIndex", slot::kDeviceIndex},
    {"FragStencilRef", slot::kFragStencilRef},
    {"ShadingRate", slot::kShadingRate},
    {"CullPrimitive", slot::kCullPrimitive},
    {"PrimitiveIndices", slot::kPrimitiveIndices, 3},
    {"BaryCoordNoPersp", slot::kBaryCoordNoPerspective, 3},
    {"the discard flag", slot::kDiscarded},
    {"the count of emitted vertices", slot::kEmittedCount},
    {"the stream", slot::kStream},
    {"the end-of-primitive mask", slot::kEndsPrimitive},
});

}  // namespace

std::span<const StageTraits> AllStages() { return kStageTraits; }
const StageTraits& TraitsOf(Stage stage) { return *std::ranges::find(kStageTraits, stage, &StageTraits::stage); }
std::optional<Stage> FindStage(std::string_view name) { return FindStageBy(&StageTraits::name, name); }
std::optional<Stage> FindStage(spv::ExecutionModel model) { return FindStageBy(&StageTraits::model, model); }

std::string DescribeSlot(Stage stage, uint32_t offset) {
  if (offset >= kBuiltInBytes && kRayStages.contains(stage)) return fmt::format("byte {} of the ray's record", offset);
  if (offset >= kBuiltInBytes) {
    return fmt::format("location {} component {}", (offset - kBuiltInBytes) / 16, offset % 16 / 4);
  }
  for (const BuiltIn& built_in : kBuiltIns) {
    const uint32_t word = (offset - built_in.offset) / 4;
    if (word >= built_in.words || !built_in.stages.value_or(stage).contains(stage)) continue;
    return built_in.words == 1 ? std::string(built_in.name) : fmt::format("{}[{}]", built_in.name, word);
  }
  return fmt::format("reserved byte {}", offset);
}

}  // namespace shrike

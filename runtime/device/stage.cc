#include "runtime/device/stage.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace shrike {
namespace {

constexpr auto kStageNames =
    std::to_array<std::string_view>({"vertex", "tess_control", "tess_eval", "geometry", "fragment", "compute"});

struct BuiltIn {
  std::string_view name;
  uint32_t offset;
  uint32_t words = 1;
};

constexpr auto kBuiltIns = std::to_array<BuiltIn>({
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
    {"the discard flag", slot::kDiscarded},
    {"the count of emitted vertices", slot::kEmittedCount},
    {"the stream", slot::kStream},
    {"the end-of-primitive mask", slot::kEndsPrimitive},
});

}  // namespace

std::string_view StageName(Stage stage) { return kStageNames.at(static_cast<size_t>(stage)); }

std::optional<Stage> FindStage(std::string_view name) {
  const auto* found = std::ranges::find(kStageNames, name);
  if (found == kStageNames.end()) return std::nullopt;
  return static_cast<Stage>(found - kStageNames.begin());
}

std::string DescribeSlot(uint32_t offset) {
  if (offset >= kBuiltInBytes) {
    return fmt::format("location {} component {}", (offset - kBuiltInBytes) / 16, offset % 16 / 4);
  }
  for (const BuiltIn& built_in : kBuiltIns) {
    const uint32_t word = (offset - built_in.offset) / 4;
    if (word >= built_in.words) continue;
    return built_in.words == 1 ? std::string(built_in.name) : fmt::format("{}[{}]", built_in.name, word);
  }
  return fmt::format("reserved byte {}", offset);
}

}  // namespace shrike

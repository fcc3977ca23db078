#include "compiler/spirv/writer/built_ins.h"

#include <algorithm>

#include "runtime/base/error.h"

namespace shrike::spirv::writer {

using ir::Mode;
using spv::Capability;
using Rate = BuiltInSlot::Rate;

const BuiltInSlot& FindBuiltIn(const ir::ShaderInfo& info, Mode mode, uint32_t offset) {
  const Stage stage = info.stage;
  const bool is_input = IsStageInput(mode);
  const bool has_vertices = is_input ? TraitsOf(stage).reads_vertices : TraitsOf(stage).shares_outputs;
  const bool is_of_vertex = mode == Mode::kVertexInput || mode == Mode::kVertexOutput;
  const auto has_mode = [&](std::string_view name) { return std::ranges::count(info.modes, name) != 0; };
  const uint32_t indices = has_mode("OutputPoints") ? 1 : has_mode("OutputLinesEXT") ? 2 : 3;
  for (const BuiltInSlot& slot : kBuiltInSlots) {
    if (offset - slot.offset < 4 * slot.words && (is_input ? slot.read_in : slot.written_in).contains(stage) &&
        is_of_vertex == (has_vertices && slot.rate == Rate::kVertex) &&
        (slot.offset != slot::kPrimitiveIndices || slot.words == indices)) {
      return slot;
    }
  }
  Unsupported("{} in the {} record of a {} shader", DescribeSlot(stage, offset), ModeName(mode), StageName(stage));
}

std::optional<Capability> CapabilityToDeclare(spv::BuiltIn built_in, Stage stage) {
  using enum spv::BuiltIn;
  switch (built_in) {
    case SamplePosition:
    case SampleId:
      return Capability::SampleRateShading;
    case BaseVertex:
    case BaseInstance:
    case DrawIndex:
      return Capability::DrawParameters;
    case PrimitiveId:
      if (stage == Stage::kMesh || kRayStages.contains(stage)) return std::nullopt;
      return kTessellationStages.contains(stage) ? Capability::Tessellation : Capability::Geometry;
    case Layer:
    case ViewportIndex:
      if (stage == Stage::kMesh) return std::nullopt;
      if (stage == Stage::kVertex || stage == Stage::kTessEval) return Capability::ShaderViewportIndexLayerEXT;
      return built_in == Layer ? Capability::Geometry : Capability::MultiViewport;
    case ViewIndex:
      return Capability::MultiView;
    case DeviceIndex:
      return Capability::DeviceGroup;
    case ShadingRateKHR:
    case PrimitiveShadingRateKHR:
      return Capability::FragmentShadingRateKHR;
    case BaryCoordKHR:
    case BaryCoordNoPerspKHR:
      return Capability::FragmentBarycentricKHR;
    case CullMaskKHR:
      return Capability::RayCullMaskKHR;
    case HitTriangleVertexPositionsKHR:
      return Capability::RayTracingPositionFetchKHR;
    case FragStencilRefEXT:
      return Capability::StencilExportEXT;
    default:
      return std::nullopt;
  }
}

std::optional<Capability> CapabilityToUse(spv::BuiltIn built_in, Stage stage) {
  if (built_in == spv::BuiltIn::ClipDistance) return Capability::ClipDistance;
  if (built_in == spv::BuiltIn::CullDistance) return Capability::CullDistance;
  if (built_in != spv::BuiltIn::PointSize || stage == Stage::kVertex || stage == Stage::kMesh) return std::nullopt;
  return stage == Stage::kGeometry ? Capability::GeometryPointSize : Capability::TessellationPointSize;
}

}  // namespace shrike::spirv::writer

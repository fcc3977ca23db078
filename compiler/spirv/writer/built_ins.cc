#include "compiler/spirv/writer/built_ins.h"

#include <array>

#include "runtime/base/error.h"

namespace shrike::spirv::writer {
namespace {

using enum ir::ScalarKind;
using enum BuiltInSlot::Layout;
using ir::Mode;
using spv::Capability;
using stages::kC, stages::kE, stages::kF, stages::kG, stages::kV;
using Rate = BuiltInSlot::Rate;

constexpr uint8_t kBeforeRaster = kV | kC | kE | kG;

constexpr auto kSlots = [] {
  using enum spv::BuiltIn;
  return std::to_array<BuiltInSlot>({
      {Position, slot::kPosition, kC | kE | kG, kBeforeRaster, kFloat, 4, kVector, Rate::kVertex},
      {PointSize, slot::kPointSize, kC | kE | kG, kBeforeRaster, kFloat, 1, kVector, Rate::kVertex},
      {ClipDistance, slot::kClipDistance, kC | kE | kG | kF, kBeforeRaster, kFloat, 8, kSizedByShader, Rate::kVertex},
      {CullDistance, slot::kCullDistance, kC | kE | kG | kF, kBeforeRaster, kFloat, 8, kSizedByShader, Rate::kVertex},
      {TessLevelOuter, slot::kTessLevelOuter, kE, kC, kFloat, 4, kArray, Rate::kPatch},
      {TessLevelInner, slot::kTessLevelInner, kE, kC, kFloat, 2, kArray, Rate::kPatch},
      {TessCoord, slot::kTessCoord, kE, 0, kFloat, 3},
      {FragCoord, slot::kPosition, kF, 0, kFloat, 4},
      {PointCoord, slot::kPointCoord, kF, 0, kFloat, 2},
      {SamplePosition, slot::kSamplePosition, kF, 0, kFloat, 2},
      {FragDepth, slot::kFragDepth, 0, kF, kFloat},
      {SampleMask, slot::kSampleMask, kF, kF, kInt, 1, kArray},
      {SampleId, slot::kSampleId, kF, 0},
      {FrontFacing, slot::kFrontFacing, kF, 0, kBool},
      {HelperInvocation, slot::kHelperInvocation, kF, 0, kBool},
      {VertexIndex, slot::kVertexIndex, kV, 0},
      {InstanceIndex, slot::kInstanceIndex, kV, 0},
      {BaseVertex, slot::kBaseVertex, kV, 0},
      {BaseInstance, slot::kBaseInstance, kV, 0},
      {DrawIndex, slot::kDrawIndex, kV, 0},
      {PrimitiveId, slot::kPrimitiveId, kC | kE | kG | kF, kG},
      {InvocationId, slot::kInvocationId, kC | kG, 0},
      {PatchVertices, slot::kPatchVertices, kC | kE, 0},
      {Layer, slot::kLayer, kF, kV | kE | kG},
      {ViewportIndex, slot::kViewportIndex, kF, kV | kE | kG},
      {ViewIndex, slot::kViewIndex, kBeforeRaster | kF, 0},
      {DeviceIndex, slot::kDeviceIndex, kBeforeRaster | kF, 0},
      {FragStencilRefEXT, slot::kFragStencilRef, 0, kF},
  });
}();

}  // namespace

const BuiltInSlot& FindBuiltIn(Stage stage, Mode mode, uint32_t offset) {
  const bool is_input = IsStageInput(mode);
  const bool has_vertices = is_input ? stages::Contain(kC | kE | kG, stage) : stage == Stage::kTessControl;
  for (const BuiltInSlot& slot : kSlots) {
    if (offset - slot.offset < 4 * slot.words && stages::Contain(is_input ? slot.read_in : slot.written_in, stage) &&
        HasSelector(mode) == (has_vertices && slot.rate == Rate::kVertex)) {
      return slot;
    }
  }
  Unsupported("{} in the {} record of a {} shader", DescribeSlot(offset), ModeName(mode), StageName(stage));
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
      return stages::Contain(kC | kE, stage) ? Capability::Tessellation : Capability::Geometry;
    case Layer:
    case ViewportIndex:
      if (stages::Contain(kV | kE, stage)) return Capability::ShaderViewportIndexLayerEXT;
      return built_in == Layer ? Capability::Geometry : Capability::MultiViewport;
    case ViewIndex:
      return Capability::MultiView;
    case DeviceIndex:
      return Capability::DeviceGroup;
    case FragStencilRefEXT:
      return Capability::StencilExportEXT;
    default:
      return std::nullopt;
  }
}

std::optional<Capability> CapabilityToUse(spv::BuiltIn built_in, Stage stage) {
  if (built_in == spv::BuiltIn::ClipDistance) return Capability::ClipDistance;
  if (built_in == spv::BuiltIn::CullDistance) return Capability::CullDistance;
  if (built_in != spv::BuiltIn::PointSize || stage == Stage::kVertex) return std::nullopt;
  return stage == Stage::kGeometry ? Capability::GeometryPointSize : Capability::TessellationPointSize;
}

}  // namespace shrike::spirv::writer

// The IR keeps by name the modes that only fixed-function hardware reads. IR that was not made from SPIR-V may lack
// some that Vulkan requires, and gets the plainest.
#include "compiler/spirv/writer/modes.h"

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "runtime/base/error.h"

namespace shrike::spirv::writer {
namespace {

using spv::Capability;

struct ModeRow {
  std::string_view name;
  spv::ExecutionMode mode;
  StageSet stages;
  // For the input primitives of a geometry shader.
  uint32_t vertices = 0;
  Capability capability = Capability::Shader;
};

constexpr auto kModes = [] {
  using enum spv::ExecutionMode;
  using enum Stage;
  return std::to_array<ModeRow>({
      {"SpacingEqual", SpacingEqual, kTessellationStages},
      {"SpacingFractionalEven", SpacingFractionalEven, kTessellationStages},
      {"SpacingFractionalOdd", SpacingFractionalOdd, kTessellationStages},
      {"VertexOrderCw", VertexOrderCw, kTessellationStages},
      {"VertexOrderCcw", VertexOrderCcw, kTessellationStages},
      {"PointMode", PointMode, kTessellationStages},
      {"Quads", Quads, kTessellationStages},
      {"Isolines", Isolines, kTessellationStages},
      {"OriginUpperLeft", OriginUpperLeft, kFragment},
      {"EarlyFragmentTests", EarlyFragmentTests, kFragment},
      {"DepthReplacing", DepthReplacing, kFragment},
      {"DepthGreater", DepthGreater, kFragment},
      {"DepthLess", DepthLess, kFragment},
      {"DepthUnchanged", DepthUnchanged, kFragment},
      {"StencilRefReplacingEXT", StencilRefReplacingEXT, kFragment, 0, Capability::StencilExportEXT},
      {"PostDepthCoverage", PostDepthCoverage, kFragment, 0, Capability::SampleMaskPostDepthCoverage},
      {"QuadDerivativesKHR", QuadDerivativesKHR, kFragment, 0, Capability::QuadControlKHR},
      {"RequireFullQuadsKHR", RequireFullQuadsKHR, kFragment, 0, Capability::QuadControlKHR},
      {"PixelInterlockOrderedEXT", PixelInterlockOrderedEXT, kFragment, 0, Capability::FragmentShaderPixelInterlockEXT},
      {"PixelInterlockUnorderedEXT", PixelInterlockUnorderedEXT, kFragment, 0,
       Capability::FragmentShaderPixelInterlockEXT},
      {"SampleInterlockOrderedEXT", SampleInterlockOrderedEXT, kFragment, 0,
       Capability::FragmentShaderSampleInterlockEXT},
      {"SampleInterlockUnorderedEXT", SampleInterlockUnorderedEXT, kFragment, 0,
       Capability::FragmentShaderSampleInterlockEXT},
      {"ShadingRateInterlockOrderedEXT", ShadingRateInterlockOrderedEXT, kFragment, 0,
       Capability::FragmentShaderShadingRateInterlockEXT},
      {"ShadingRateInterlockUnorderedEXT", ShadingRateInterlockUnorderedEXT, kFragment, 0,
       Capability::FragmentShaderShadingRateInterlockEXT},
      {"Xfb", Xfb, kStagesBeforeRaster, 0, Capability::TransformFeedback},
      {"InputPoints", InputPoints, kGeometry, 1},
      {"InputLines", InputLines, kGeometry, 2},
      {"Triangles", Triangles, kTessellationStages | kGeometry, 3},
      {"InputLinesAdjacency", InputLinesAdjacency, kGeometry, 4},
      {"InputTrianglesAdjacency", InputTrianglesAdjacency, kGeometry, 6},
      {"OutputPoints", OutputPoints, kGeometry | kMesh},
      {"OutputLinesEXT", OutputLinesEXT, kMesh},
      {"OutputTrianglesEXT", OutputTrianglesEXT, kMesh},
      {"OutputLineStrip", OutputLineStrip, kGeometry},
      {"OutputTriangleStrip", OutputTriangleStrip, kGeometry},
  });
}();

std::set<spv::ExecutionMode> ModesWithoutOperands(const ir::ShaderInfo& info, const Records& records,
                                                  bool has_interlock) {
  using enum spv::ExecutionMode;
  std::set<spv::ExecutionMode> modes;
  for (const std::string& name : info.modes) {
    const auto* row = std::ranges::find(kModes, name, &ModeRow::name);
    if (row == kModes.end() || !row->stages.contains(info.stage)) {
      Unsupported("the execution mode {:?} in a {} shader", name, StageName(info.stage));
    }
    if (info.stage != Stage::kGeometry || row->vertices == 0) modes.insert(row->mode);
  }
  if (!info.feedback.empty()) modes.insert(Xfb);
  if (info.stage == Stage::kFragment) modes.insert(OriginUpperLeft);
  if (records.Declares(spv::BuiltIn::FragDepth)) modes.insert(DepthReplacing);
  const auto is_interlock = [](const std::string& name) { return name.contains("Interlock"); };
  if (has_interlock && std::ranges::none_of(info.modes, is_interlock)) modes.insert(PixelInterlockOrderedEXT);
  if (info.stage == Stage::kMesh && modes.empty()) modes.insert(OutputTrianglesEXT);
  if (info.stage == Stage::kGeometry) {
    const auto* primitive = std::ranges::find(kModes, info.input_vertices, &ModeRow::vertices);
    if (primitive == kModes.end()) Unsupported("a primitive of {} vertices", info.input_vertices);
    modes.insert(primitive->mode);
    if (!modes.contains(OutputLineStrip) && !modes.contains(OutputTriangleStrip)) modes.insert(OutputPoints);
  }
  return modes;
}

}  // namespace

spv::ExecutionModel DeclareModes(const ir::ShaderInfo& info, const Records& records, bool has_interlock, Module& module,
                                 Id entry) {
  using enum spv::ExecutionMode;
  const auto declare = [&](Words mode) {
    mode.insert(mode.begin(), entry);
    module.Add(Section::kModes, spv::Op::OpExecutionMode, mode);
  };
  module.Require(Capability::Shader);
  if (kTessellationStages.contains(info.stage)) module.Require(Capability::Tessellation);
  if (info.stage == Stage::kGeometry) {
    module.Require(Capability::Geometry);
    declare({Invocations, info.invocations});
  }
  if (kMeshStages.contains(info.stage)) module.Require(Capability::MeshShadingEXT);
  if (kRayStages.contains(info.stage)) module.Require(Capability::RayTracingKHR);
  if ((Stage::kTessControl | Stage::kGeometry | Stage::kMesh).contains(info.stage))
    declare({OutputVertices, info.output_vertices});
  if (info.stage == Stage::kMesh) declare({OutputPrimitivesEXT, info.output_primitives});
  if (TraitsOf(info.stage).has_workgroups) {
    declare({LocalSize, info.workgroup_size[0], info.workgroup_size[1], info.workgroup_size[2]});
  }
  for (const spv::ExecutionMode mode : ModesWithoutOperands(info, records, has_interlock)) {
    module.Require(std::ranges::find(kModes, mode, &ModeRow::mode)->capability);
    declare({mode});
  }
  return TraitsOf(info.stage).model;
}

}  // namespace shrike::spirv::writer

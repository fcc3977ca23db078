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
using stages::kC, stages::kE, stages::kF, stages::kG, stages::kV;

struct ModeRow {
  std::string_view name;
  spv::ExecutionMode mode;
  uint8_t stages;
  // For the input primitives of a geometry shader.
  uint32_t vertices = 0;
};

constexpr auto kModes = [] {
  using enum spv::ExecutionMode;
  return std::to_array<ModeRow>({
      {"SpacingEqual", SpacingEqual, kC | kE},
      {"SpacingFractionalEven", SpacingFractionalEven, kC | kE},
      {"SpacingFractionalOdd", SpacingFractionalOdd, kC | kE},
      {"VertexOrderCw", VertexOrderCw, kC | kE},
      {"VertexOrderCcw", VertexOrderCcw, kC | kE},
      {"PointMode", PointMode, kC | kE},
      {"Quads", Quads, kC | kE},
      {"Isolines", Isolines, kC | kE},
      {"OriginUpperLeft", OriginUpperLeft, kF},
      {"EarlyFragmentTests", EarlyFragmentTests, kF},
      {"DepthReplacing", DepthReplacing, kF},
      {"DepthGreater", DepthGreater, kF},
      {"DepthLess", DepthLess, kF},
      {"DepthUnchanged", DepthUnchanged, kF},
      {"StencilRefReplacingEXT", StencilRefReplacingEXT, kF},
      {"Xfb", Xfb, kV | kC | kE | kG},
      {"InputPoints", InputPoints, kG, 1},
      {"InputLines", InputLines, kG, 2},
      {"Triangles", Triangles, kC | kE | kG, 3},
      {"InputLinesAdjacency", InputLinesAdjacency, kG, 4},
      {"InputTrianglesAdjacency", InputTrianglesAdjacency, kG, 6},
      {"OutputPoints", OutputPoints, kG},
      {"OutputLineStrip", OutputLineStrip, kG},
      {"OutputTriangleStrip", OutputTriangleStrip, kG},
  });
}();

// In the order of Stage.
constexpr auto kModels = [] {
  using enum spv::ExecutionModel;
  return std::array{Vertex, TessellationControl, TessellationEvaluation, Geometry, Fragment, GLCompute};
}();

std::set<spv::ExecutionMode> ModesWithoutOperands(const ir::ShaderInfo& info, const Records& records) {
  using enum spv::ExecutionMode;
  std::set<spv::ExecutionMode> modes;
  for (const std::string& name : info.modes) {
    const auto* row = std::ranges::find(kModes, name, &ModeRow::name);
    if (row == kModes.end() || !stages::Contain(row->stages, info.stage)) {
      Unsupported("the execution mode {:?} in a {} shader", name, StageName(info.stage));
    }
    if (info.stage != Stage::kGeometry || row->vertices == 0) modes.insert(row->mode);
  }
  if (!info.feedback.empty()) modes.insert(Xfb);
  if (info.stage == Stage::kFragment) modes.insert(OriginUpperLeft);
  if (records.Declares(spv::BuiltIn::FragDepth)) modes.insert(DepthReplacing);
  if (info.stage == Stage::kGeometry) {
    const auto* primitive = std::ranges::find(kModes, info.input_vertices, &ModeRow::vertices);
    if (primitive == kModes.end()) Unsupported("a primitive of {} vertices", info.input_vertices);
    modes.insert(primitive->mode);
    if (!modes.contains(OutputLineStrip) && !modes.contains(OutputTriangleStrip)) modes.insert(OutputPoints);
  }
  return modes;
}

}  // namespace

spv::ExecutionModel DeclareModes(const ir::ShaderInfo& info, const Records& records, Module& module, Id entry) {
  using enum spv::ExecutionMode;
  const auto declare = [&](Words mode) {
    mode.insert(mode.begin(), entry);
    module.Add(Section::kModes, spv::Op::OpExecutionMode, mode);
  };
  module.Require(Capability::Shader);
  if (stages::Contain(kC | kE, info.stage)) module.Require(Capability::Tessellation);
  if (info.stage == Stage::kGeometry) {
    module.Require(Capability::Geometry);
    declare({Invocations, info.invocations});
  }
  if (stages::Contain(kC | kG, info.stage)) declare({OutputVertices, info.output_vertices});
  if (info.stage == Stage::kCompute) {
    declare({LocalSize, info.workgroup_size[0], info.workgroup_size[1], info.workgroup_size[2]});
  }
  for (const spv::ExecutionMode mode : ModesWithoutOperands(info, records)) {
    if (mode == Xfb) module.Require(Capability::TransformFeedback);
    if (mode == StencilRefReplacingEXT) module.Require(Capability::StencilExportEXT);
    declare({mode});
  }
  return kModels.at(std::to_underlying(info.stage));
}

}  // namespace shrike::spirv::writer

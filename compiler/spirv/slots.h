// SPIR-V's built-in variables that lie in a slot of a stage record, for both the front end and the writer.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <spirv/unified1/spirv.hpp11>

#include "compiler/ir/type.h"
#include "runtime/device/stage.h"

namespace shrike::spirv {

inline constexpr uint32_t kLocationBytes = LocationOffset(1) - LocationOffset(0);

// Sets of stages, by their initials.
namespace stages {
inline constexpr uint8_t kV = 1, kC = 2, kE = 4, kG = 8, kF = 16;
constexpr bool Contain(uint8_t set, Stage stage) { return (set >> static_cast<int>(stage) & 1) != 0; }
}  // namespace stages

struct BuiltInSlot {
  enum class Layout : uint8_t { kVector, kArray, kSizedByShader };
  enum class Rate : uint8_t { kInvocation, kVertex, kPatch };

  spv::BuiltIn built_in;
  uint32_t offset;
  // The stages in which it is an input, and an output.
  uint8_t read_in;
  uint8_t written_in;
  ir::ScalarKind kind = ir::ScalarKind::kInt;
  uint32_t words = 1;
  Layout layout = Layout::kVector;
  Rate rate = Rate::kInvocation;
};

inline constexpr auto kBuiltInSlots = [] {
  using enum spv::BuiltIn;
  using enum ir::ScalarKind;
  using enum BuiltInSlot::Layout;
  using stages::kC, stages::kE, stages::kF, stages::kG, stages::kV;
  using Rate = BuiltInSlot::Rate;
  constexpr uint8_t kBeforeRaster = kV | kC | kE | kG;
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

}  // namespace shrike::spirv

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

struct BuiltInSlot {
  // The last two are made of vectors of three floats.
  enum class Layout : uint8_t { kVector, kArray, kSizedByShader, kMatrix, kVertices };
  // In a mesh, what is not for each vertex is for each primitive.
  enum class Rate : uint8_t { kInvocation, kVertex, kPatch };

  spv::BuiltIn built_in;
  uint32_t offset;
  // The stages in which it is an input, and an output.
  StageSet read_in;
  StageSet written_in;
  ir::ScalarKind kind = ir::ScalarKind::kInt;
  uint32_t words = 1;
  Layout layout = Layout::kVector;
  Rate rate = Rate::kInvocation;
};

// The built-in's type, with `words` scalars of this kind.
inline ir::TypeId TypeOfSlot(ir::TypeTable& types, const BuiltInSlot& slot, ir::ScalarKind kind, uint32_t words) {
  using enum BuiltInSlot::Layout;
  const ir::TypeId scalar = types.Scalar(kind, kind == ir::ScalarKind::kBool ? 1 : 32);
  if (slot.layout == kMatrix || slot.layout == kVertices) return types.Array(types.Vector(scalar, 3), words / 3);
  return slot.layout == kVector ? types.Vector(scalar, words) : types.Array(scalar, words);
}

inline constexpr auto kBuiltInSlots = [] {
  using enum spv::BuiltIn;
  using enum ir::ScalarKind;
  using enum BuiltInSlot::Layout;
  using enum Stage;
  using Rate = BuiltInSlot::Rate;
  constexpr StageSet kOnVertices = kTessellationStages | kGeometry;
  constexpr StageSet kMakesVertices = kStagesBeforeRaster | kMesh;
  constexpr StageSet kPlacesPrimitives = kVertex | kTessEval | kGeometry | kMesh;
  return std::to_array<BuiltInSlot>({
      {Position, slot::kPosition, kOnVertices, kMakesVertices, kFloat, 4, kVector, Rate::kVertex},
      {PointSize, slot::kPointSize, kOnVertices, kMakesVertices, kFloat, 1, kVector, Rate::kVertex},
      {ClipDistance, slot::kClipDistance, kOnVertices | kFragment, kMakesVertices, kFloat, 8, kSizedByShader,
       Rate::kVertex},
      {CullDistance, slot::kCullDistance, kOnVertices | kFragment, kMakesVertices, kFloat, 8, kSizedByShader,
       Rate::kVertex},
      {TessLevelOuter, slot::kTessLevelOuter, kTessEval, kTessControl, kFloat, 4, kArray, Rate::kPatch},
      {TessLevelInner, slot::kTessLevelInner, kTessEval, kTessControl, kFloat, 2, kArray, Rate::kPatch},
      {TessCoord, slot::kTessCoord, kTessEval, {}, kFloat, 3},
      {FragCoord, slot::kPosition, kFragment, {}, kFloat, 4},
      {PointCoord, slot::kPointCoord, kFragment, {}, kFloat, 2},
      {SamplePosition, slot::kSamplePosition, kFragment, {}, kFloat, 2},
      {FragDepth, slot::kFragDepth, {}, kFragment, kFloat},
      {SampleMask, slot::kSampleMask, kFragment, kFragment, kInt, 1, kArray},
      {SampleId, slot::kSampleId, kFragment, {}},
      {FrontFacing, slot::kFrontFacing, kFragment, {}, kBool},
      {HelperInvocation, slot::kHelperInvocation, kFragment, {}, kBool},
      {VertexIndex, slot::kVertexIndex, kVertex, {}},
      {InstanceIndex, slot::kInstanceIndex, kVertex, {}},
      {BaseVertex, slot::kBaseVertex, kVertex, {}},
      {BaseInstance, slot::kBaseInstance, kVertex, {}},
      {DrawIndex, slot::kDrawIndex, kVertex | kMeshStages, {}},
      {PrimitiveId, slot::kPrimitiveId, kOnVertices | kFragment | kHitStages, kGeometry | kMesh},
      {InvocationId, slot::kInvocationId, kTessControl | kGeometry, {}},
      {PatchVertices, slot::kPatchVertices, kTessellationStages, {}},
      {Layer, slot::kLayer, kFragment, kPlacesPrimitives},
      {ViewportIndex, slot::kViewportIndex, kFragment, kPlacesPrimitives},
      {ViewIndex, slot::kViewIndex, kMakesVertices | kFragment, {}},
      {DeviceIndex, slot::kDeviceIndex, kStagesBeforeRaster | kFragment | kMeshStages | kRayStages, {}},
      {FragStencilRefEXT, slot::kFragStencilRef, {}, kFragment},
      {ShadingRateKHR, slot::kShadingRate, kFragment, {}},
      {PrimitiveShadingRateKHR, slot::kShadingRate, {}, kVertex | kGeometry | kMesh},
      {BaryCoordKHR, slot::kBaryCoord, kFragment, {}, kFloat, 3},
      {BaryCoordNoPerspKHR, slot::kBaryCoordNoPerspective, kFragment, {}, kFloat, 3},
      {CullPrimitiveEXT, slot::kCullPrimitive, {}, kMesh, kBool},
      {PrimitivePointIndicesEXT, slot::kPrimitiveIndices, {}, kMesh, kUint, 1},
      {PrimitiveLineIndicesEXT, slot::kPrimitiveIndices, {}, kMesh, kUint, 2},
      {PrimitiveTriangleIndicesEXT, slot::kPrimitiveIndices, {}, kMesh, kUint, 3},
      {LaunchIdKHR, slot::kLaunchId, kRayStages, {}, kInt, 3},
      {LaunchSizeKHR, slot::kLaunchSize, kRayStages, {}, kInt, 3},
      {WorldRayOriginKHR, slot::kWorldRayOrigin, kStagesOnRays, {}, kFloat, 3},
      {WorldRayDirectionKHR, slot::kWorldRayDirection, kStagesOnRays, {}, kFloat, 3},
      {ObjectRayOriginKHR, slot::kObjectRayOrigin, kHitStages, {}, kFloat, 3},
      {ObjectRayDirectionKHR, slot::kObjectRayDirection, kHitStages, {}, kFloat, 3},
      {RayTminKHR, slot::kRayTmin, kStagesOnRays, {}, kFloat},
      {RayTmaxKHR, slot::kRayTmax, kStagesOnRays, {}, kFloat},
      {IncomingRayFlagsKHR, slot::kRayFlags, kStagesOnRays, {}},
      {CullMaskKHR, slot::kCullMask, kStagesOnRays, {}},
      {InstanceId, slot::kInstanceId, kHitStages, {}},
      {InstanceCustomIndexKHR, slot::kInstanceCustomIndex, kHitStages, {}},
      {RayGeometryIndexKHR, slot::kGeometryIndex, kHitStages, {}},
      {HitKindKHR, slot::kHitKind, kAnyHit | kClosestHit, {}},
      {ObjectToWorldKHR, slot::kObjectToWorld, kHitStages, {}, kFloat, 12, kMatrix},
      {WorldToObjectKHR, slot::kWorldToObject, kHitStages, {}, kFloat, 12, kMatrix},
      {HitTriangleVertexPositionsKHR, slot::kHitVertices, kAnyHit | kClosestHit, {}, kFloat, 9, kVertices},
  });
}();

}  // namespace shrike::spirv

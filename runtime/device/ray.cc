#include "runtime/device/ray.h"

#include <algorithm>
#include <spirv/unified1/spirv.hpp11>

namespace shrike {
namespace {

constexpr auto kRayValueRows = [] {
  using enum RayValue;
  using enum RayValueTraits::Of;
  using enum RayValueTraits::Scalar;
  using enum spv::Op;
  return std::to_array<RayValueTraits>({
      {kType, OpRayQueryGetIntersectionTypeKHR},
      {kTmin, OpRayQueryGetRayTMinKHR, kRay, kFloat},
      {kFlags, OpRayQueryGetRayFlagsKHR, kRay},
      {kWorldOrigin, OpRayQueryGetWorldRayOriginKHR, kRay, kFloat, 3},
      {kWorldDirection, OpRayQueryGetWorldRayDirectionKHR, kRay, kFloat, 3},
      {kIsOpaqueBox, OpRayQueryGetIntersectionCandidateAABBOpaqueKHR, kCandidate, kBool},
      {kDistance, OpRayQueryGetIntersectionTKHR, kEitherHit, kFloat},
      {kCustomIndex, OpRayQueryGetIntersectionInstanceCustomIndexKHR},
      {kInstance, OpRayQueryGetIntersectionInstanceIdKHR},
      {kRecordOffset, OpRayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR},
      {kGeometry, OpRayQueryGetIntersectionGeometryIndexKHR},
      {kPrimitive, OpRayQueryGetIntersectionPrimitiveIndexKHR},
      {kBarycentrics, OpRayQueryGetIntersectionBarycentricsKHR, kEitherHit, kFloat, 2},
      {kIsFrontFace, OpRayQueryGetIntersectionFrontFaceKHR, kEitherHit, kBool},
      {kObjectOrigin, OpRayQueryGetIntersectionObjectRayOriginKHR, kEitherHit, kFloat, 3},
      {kObjectDirection, OpRayQueryGetIntersectionObjectRayDirectionKHR, kEitherHit, kFloat, 3},
      {kObjectToWorld, OpRayQueryGetIntersectionObjectToWorldKHR, kEitherHit, kFloat, 3, 4},
      {kWorldToObject, OpRayQueryGetIntersectionWorldToObjectKHR, kEitherHit, kFloat, 3, 4},
      {kVertices, OpRayQueryGetIntersectionTriangleVertexPositionsKHR, kEitherHit, kFloat, 3, 3},
  });
}();
static_assert(kRayValueRows.size() == kRayValueNames.size());

}  // namespace

const RayValueTraits& TraitsOf(RayValue value) {
  return *std::ranges::find(kRayValueRows, value, &RayValueTraits::value);
}

const RayValueTraits* FindRayValue(spv::Op opcode) {
  const auto* found = std::ranges::find(kRayValueRows, opcode, &RayValueTraits::opcode);
  return found == kRayValueRows.end() ? nullptr : found;
}

}  // namespace shrike

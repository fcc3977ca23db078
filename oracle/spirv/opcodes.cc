#include "oracle/spirv/opcodes.h"

namespace shrike::oracle {

bool IsSubgroupOperation(spv::Op op) {
  using enum spv::Op;
  return (op >= OpGroupNonUniformElect && op <= OpGroupNonUniformQuadSwap) ||
         (op >= OpSubgroupBallotKHR && op <= OpSubgroupFirstInvocationKHR) ||
         (op >= OpSubgroupAllKHR && op <= OpSubgroupReadInvocationKHR);
}

std::optional<size_t> ImageOperandsAt(spv::Op op) {
  using enum spv::Op;
  switch (op) {
    case OpImageSampleImplicitLod:
    case OpImageSampleExplicitLod:
    case OpImageSampleProjImplicitLod:
    case OpImageSampleProjExplicitLod:
    case OpImageFetch:
    case OpImageRead:
      return 2;
    case OpImageSampleDrefImplicitLod:
    case OpImageSampleDrefExplicitLod:
    case OpImageSampleProjDrefImplicitLod:
    case OpImageSampleProjDrefExplicitLod:
    case OpImageGather:
    case OpImageDrefGather:
    case OpImageWrite:
      return 3;
    default:
      return std::nullopt;
  }
}

}  // namespace shrike::oracle

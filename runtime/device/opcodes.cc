#include "runtime/device/opcodes.h"

#include <algorithm>
#include <array>
#include <initializer_list>
#include <utility>

namespace shrike {
namespace {

// The class of each opcode that we take.
constexpr auto kOpClasses = [] {
  using enum spv::Op;
  using enum OpClass;
  std::array<OpClass, 8192> classes = {};
  const auto add = [&](OpClass of, std::initializer_list<spv::Op> ops) {
    for (const spv::Op op : ops) classes.at(std::to_underlying(op)) = of;
  };
  // clang-format off
  add(kModeSetting, {OpNop, OpCapability, OpExtension, OpExtInstImport, OpMemoryModel, OpEntryPoint, OpExecutionMode,
      OpExecutionModeId, OpString});
  add(kRemark, {OpSourceContinued, OpSource, OpSourceExtension, OpName, OpMemberName, OpModuleProcessed});
  add(kAnnotation, {OpDecorate, OpMemberDecorate, OpDecorationGroup, OpGroupDecorate, OpGroupMemberDecorate,
      OpDecorateId, OpDecorateString, OpMemberDecorateString, OpMemberDecorateIdEXT});
  add(kType, {OpTypeVoid, OpTypeBool, OpTypeInt, OpTypeFloat, OpTypeVector, OpTypeMatrix, OpTypeImage, OpTypeSampler,
      OpTypeSampledImage, OpTypeArray, OpTypeRuntimeArray, OpTypeStruct, OpTypePointer, OpTypeFunction,
      OpTypeForwardPointer, OpTypeCooperativeMatrixKHR, OpTypeAccelerationStructureKHR, OpTypeRayQueryKHR,
      OpTypeUntypedPointerKHR, OpTypeBufferEXT});
  add(kComputation, {OpConvertFToU, OpConvertFToS, OpConvertSToF, OpConvertUToF, OpUConvert, OpSConvert, OpFConvert,
      OpQuantizeToF16, OpConvertPtrToU, OpConvertUToPtr, OpBitcast, OpSNegate, OpFNegate, OpIAdd, OpFAdd, OpISub,
      OpFSub, OpIMul, OpFMul, OpUDiv, OpSDiv, OpFDiv, OpUMod, OpSRem, OpSMod, OpFRem, OpFMod, OpVectorTimesScalar,
      OpMatrixTimesScalar, OpVectorTimesMatrix, OpMatrixTimesVector, OpMatrixTimesMatrix, OpOuterProduct, OpDot,
      OpIAddCarry, OpISubBorrow, OpUMulExtended, OpSMulExtended, OpAny, OpAll, OpIsNan, OpIsInf, OpLogicalEqual,
      OpLogicalNotEqual, OpLogicalOr, OpLogicalAnd, OpLogicalNot, OpSelect, OpIEqual, OpINotEqual, OpUGreaterThan,
      OpSGreaterThan, OpUGreaterThanEqual, OpSGreaterThanEqual, OpULessThan, OpSLessThan, OpULessThanEqual,
      OpSLessThanEqual, OpFOrdEqual, OpFUnordEqual, OpFOrdNotEqual, OpFUnordNotEqual, OpFOrdLessThan,
      OpFUnordLessThan, OpFOrdGreaterThan, OpFUnordGreaterThan, OpFOrdLessThanEqual, OpFUnordLessThanEqual,
      OpFOrdGreaterThanEqual, OpFUnordGreaterThanEqual, OpShiftRightLogical, OpShiftRightArithmetic,
      OpShiftLeftLogical, OpBitwiseOr, OpBitwiseXor, OpBitwiseAnd, OpNot, OpBitFieldInsert, OpBitFieldSExtract,
      OpBitFieldUExtract, OpBitReverse, OpBitCount, OpSDot, OpUDot, OpSUDot, OpSDotAccSat, OpUDotAccSat,
      OpSUDotAccSat});
  add(kDerivative, {OpDPdx, OpDPdy, OpFwidth, OpDPdxFine, OpDPdyFine, OpFwidthFine, OpDPdxCoarse, OpDPdyCoarse,
      OpFwidthCoarse});
  add(kSample, {OpImageSampleImplicitLod, OpImageSampleExplicitLod, OpImageSampleDrefImplicitLod,
      OpImageSampleDrefExplicitLod, OpImageSampleProjImplicitLod, OpImageSampleProjExplicitLod,
      OpImageSampleProjDrefImplicitLod, OpImageSampleProjDrefExplicitLod, OpImageGather, OpImageDrefGather,
      OpImageQueryLod, OpImageSparseSampleImplicitLod, OpImageSparseSampleExplicitLod,
      OpImageSparseSampleDrefImplicitLod, OpImageSparseSampleDrefExplicitLod, OpImageSparseGather,
      OpImageSparseDrefGather});
  add(kAtomic, {OpAtomicLoad, OpAtomicStore, OpAtomicExchange, OpAtomicCompareExchange, OpAtomicIIncrement,
      OpAtomicIDecrement, OpAtomicIAdd, OpAtomicISub, OpAtomicSMin, OpAtomicUMin, OpAtomicSMax, OpAtomicUMax,
      OpAtomicAnd, OpAtomicOr, OpAtomicXor, OpAtomicFAddEXT, OpAtomicFMinEXT, OpAtomicFMaxEXT});
  add(kSubgroup, {OpGroupNonUniformElect, OpGroupNonUniformAll, OpGroupNonUniformAny, OpGroupNonUniformAllEqual,
      OpGroupNonUniformBroadcast, OpGroupNonUniformBroadcastFirst, OpGroupNonUniformBallot,
      OpGroupNonUniformInverseBallot, OpGroupNonUniformBallotBitExtract, OpGroupNonUniformBallotBitCount,
      OpGroupNonUniformBallotFindLSB, OpGroupNonUniformBallotFindMSB, OpGroupNonUniformShuffle,
      OpGroupNonUniformShuffleXor, OpGroupNonUniformShuffleUp, OpGroupNonUniformShuffleDown,
      OpGroupNonUniformQuadBroadcast, OpGroupNonUniformQuadSwap, OpGroupNonUniformRotateKHR, OpSubgroupBallotKHR,
      OpSubgroupFirstInvocationKHR, OpSubgroupAllKHR, OpSubgroupAnyKHR, OpSubgroupAllEqualKHR,
      OpSubgroupReadInvocationKHR,
      OpGroupNonUniformQuadAllKHR, OpGroupNonUniformQuadAnyKHR});
  add(kSubgroupReduction, {OpGroupNonUniformIAdd, OpGroupNonUniformFAdd, OpGroupNonUniformIMul, OpGroupNonUniformFMul,
      OpGroupNonUniformSMin, OpGroupNonUniformUMin, OpGroupNonUniformFMin, OpGroupNonUniformSMax,
      OpGroupNonUniformUMax, OpGroupNonUniformFMax, OpGroupNonUniformBitwiseAnd, OpGroupNonUniformBitwiseOr,
      OpGroupNonUniformBitwiseXor, OpGroupNonUniformLogicalAnd, OpGroupNonUniformLogicalOr,
      OpGroupNonUniformLogicalXor});
  add(kTerminator, {OpBranch, OpBranchConditional, OpSwitch, OpKill, OpReturn, OpReturnValue, OpUnreachable,
      OpTerminateInvocation, OpEmitMeshTasksEXT, OpIgnoreIntersectionKHR, OpTerminateRayKHR});
  add(kRay, {OpTraceRayKHR, OpTraceNV, OpExecuteCallableKHR, OpExecuteCallableNV, OpReportIntersectionKHR,
      OpRayQueryInitializeKHR, OpRayQueryProceedKHR, OpRayQueryTerminateKHR, OpRayQueryConfirmIntersectionKHR,
      OpRayQueryGenerateIntersectionKHR});
  // clang-format on
  return classes;
}();

struct SparseTwin {
  spv::Op plain;
  spv::Op sparse;
};

constexpr auto kSparseTwins = [] {
  using enum spv::Op;
  return std::to_array<SparseTwin>({
      {OpImageSampleImplicitLod, OpImageSparseSampleImplicitLod},
      {OpImageSampleExplicitLod, OpImageSparseSampleExplicitLod},
      {OpImageSampleDrefImplicitLod, OpImageSparseSampleDrefImplicitLod},
      {OpImageSampleDrefExplicitLod, OpImageSparseSampleDrefExplicitLod},
      {OpImageGather, OpImageSparseGather},
      {OpImageDrefGather, OpImageSparseDrefGather},
      {OpImageFetch, OpImageSparseFetch},
      {OpImageRead, OpImageSparseRead},
  });
}();

}  // namespace

OpClass ClassOf(spv::Op op) {
  return std::to_underlying(op) < kOpClasses.size() ? kOpClasses[std::to_underlying(op)] : OpClass::kOther;
}

bool HasScope(spv::Op op) {
  using enum spv::Op;
  switch (op) {
    case OpSubgroupBallotKHR:
    case OpSubgroupFirstInvocationKHR:
    case OpSubgroupAllKHR:
    case OpSubgroupAnyKHR:
    case OpSubgroupAllEqualKHR:
    case OpSubgroupReadInvocationKHR:
    case OpGroupNonUniformQuadAllKHR:
    case OpGroupNonUniformQuadAnyKHR:
      return false;
    default:
      return IsSubgroupOperation(op);
  }
}

PointerUse PointerUseOf(spv::Op op) {
  using enum spv::Op;
  switch (op) {
    case OpLoad:
    case OpAtomicLoad:
    case OpCooperativeMatrixLoadKHR:
      return PointerUse::kReads;
    case OpStore:
    case OpCopyMemory:
    case OpCooperativeMatrixStoreKHR:
      return PointerUse::kWrites;
    default:
      return IsAtomic(op) ? PointerUse::kWrites : PointerUse::kNone;
  }
}

spv::Op WithoutResidency(spv::Op op) {
  const auto* found = std::ranges::find(kSparseTwins, op, &SparseTwin::sparse);
  return found == kSparseTwins.end() ? op : found->plain;
}

std::optional<spv::Op> WithResidency(spv::Op op) {
  const auto* found = std::ranges::find(kSparseTwins, op, &SparseTwin::plain);
  return found == kSparseTwins.end() ? std::nullopt : std::optional(found->sparse);
}

spv::Op AsTyped(spv::Op op) {
  using enum spv::Op;
  switch (op) {
    case OpUntypedAccessChainKHR:
      return OpAccessChain;
    case OpUntypedInBoundsAccessChainKHR:
      return OpInBoundsAccessChain;
    case OpUntypedPtrAccessChainKHR:
    case OpUntypedInBoundsPtrAccessChainKHR:
      return OpPtrAccessChain;
    case OpUntypedArrayLengthKHR:
      return OpArrayLength;
    case OpUntypedImageTexelPointerEXT:
      return OpImageTexelPointer;
    default:
      return op;
  }
}

std::optional<size_t> ImageOperandsAt(spv::Op op) {
  using enum spv::Op;
  switch (WithoutResidency(op)) {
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

std::optional<size_t> MemoryOperandsAt(spv::Op op) {
  using enum spv::Op;
  switch (op) {
    case OpLoad:
      return 1;
    case OpStore:
    case OpCopyMemory:
      return 2;
    case OpCooperativeMatrixLoadKHR:
      return 3;
    case OpCooperativeMatrixStoreKHR:
      return 4;
    default:
      return std::nullopt;
  }
}

}  // namespace shrike

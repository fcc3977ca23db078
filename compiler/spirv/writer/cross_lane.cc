#include "compiler/spirv/writer/cross_lane.h"

#include <algorithm>
#include <array>
#include <utility>

#include "runtime/base/error.h"

namespace shrike::spirv::writer {
namespace {

using enum ir::Op;
using enum spv::Op;
using ir::ScalarKind;
using spv::Capability;
using spv::GroupOperation;

struct ReductionRow {
  ir::Op op;
  spv::Op opcode;
  spv::Op for_booleans = OpNop;
};

constexpr auto kReductions = std::to_array<ReductionRow>({
    {kIadd, OpGroupNonUniformIAdd},
    {kImul, OpGroupNonUniformIMul},
    {kFadd, OpGroupNonUniformFAdd},
    {kFmul, OpGroupNonUniformFMul},
    {kImin, OpGroupNonUniformSMin},
    {kUmin, OpGroupNonUniformUMin},
    {kFmin, OpGroupNonUniformFMin},
    {kImax, OpGroupNonUniformSMax},
    {kUmax, OpGroupNonUniformUMax},
    {kFmax, OpGroupNonUniformFMax},
    {kIand, OpGroupNonUniformBitwiseAnd, OpGroupNonUniformLogicalAnd},
    {kIor, OpGroupNonUniformBitwiseOr, OpGroupNonUniformLogicalOr},
    {kIxor, OpGroupNonUniformBitwiseXor, OpGroupNonUniformLogicalXor},
});

Term InSubgroup(Context& context, Capability capability, spv::Op opcode, Form form, Operands operands) {
  context.module.Require(capability);
  operands.insert(operands.begin(), Number(std::to_underlying(spv::Scope::Subgroup)));
  return context.code.Emit(opcode, form, operands);
}

Term Combine(Context& context, Records& records, ir::InstrId id, GroupOperation operation) {
  const ir::Attributes& attrs = context.shader[id].attrs;
  const ReductionRow& row = *std::ranges::find(kReductions, attrs.reduction, &ReductionRow::op);
  const Term value = context.Read(id, 0, Info(row.op).result.is_float() ? ScalarKind::kFloat : ScalarKind::kUint);
  const spv::Op opcode = value.kind == ScalarKind::kBool ? row.for_booleans : row.opcode;
  const auto over_subgroup = [&] {
    return InSubgroup(context, Capability::GroupNonUniformArithmetic, opcode, value, {operation, value});
  };
  if (attrs.cluster == 0) return over_subgroup();
  // A cluster must not be larger than the subgroup.
  const Term size = records.LoadSystemValue(ir::SystemValue::kSubgroupSize, 0);
  const std::array<uint32_t, 1> fits = {attrs.cluster};
  return context.code.Switch(context.code.Compute(kUmin, size, attrs.cluster), fits, [&](size_t arm) {
    if (arm == fits.size()) return over_subgroup();
    return InSubgroup(context, Capability::GroupNonUniformClustered, opcode, value,
                      {GroupOperation::ClusteredReduce, value, Number(attrs.cluster)});
  });
}

// SPIR-V has derivatives of 32 bits only.
Term Derivative(Context& context, ir::InstrId id, spv::Op opcode) {
  Code& code = context.code;
  const Term value = context.Read(id, 0, ScalarKind::kFloat);
  if (value.shape.bits == 64) Unsupported("a derivative of doubles");
  context.module.Require(Capability::DerivativeControl);
  if (value.shape.bits == 32) return code.Emit(opcode, value, {value});
  const Term wide = code.Emit(OpFConvert, Resized(value, 32), {value});
  return code.Emit(OpFConvert, value, {code.Emit(opcode, wide, {wide})});
}

}  // namespace

Term WriteCrossLane(Context& context, Records& records, ir::InstrId id) {
  const ir::Instr& instr = context.shader[id];
  switch (instr.op) {
    case kDdxFine:
      return Derivative(context, id, OpDPdxFine);
    case kDdyFine:
      return Derivative(context, id, OpDPdyFine);
    case kDdxCoarse:
      return Derivative(context, id, OpDPdxCoarse);
    case kDdyCoarse:
      return Derivative(context, id, OpDPdyCoarse);
    case kReduce:
      return Combine(context, records, id, GroupOperation::Reduce);
    case kInclusiveScan:
      return Combine(context, records, id, GroupOperation::InclusiveScan);
    case kExclusiveScan:
      return Combine(context, records, id, GroupOperation::ExclusiveScan);
    default:
      break;
  }
  const Term value = context.Read(id, 0);
  switch (instr.op) {
    case kBallot:
      return InSubgroup(context, Capability::GroupNonUniformBallot, OpGroupNonUniformBallot, FormOf(instr.shape),
                        {value});
    case kVoteAny:
      return InSubgroup(context, Capability::GroupNonUniformVote, OpGroupNonUniformAny, value, {value});
    case kVoteAll:
      return InSubgroup(context, Capability::GroupNonUniformVote, OpGroupNonUniformAll, value, {value});
    case kReadFirst:
      return InSubgroup(context, Capability::GroupNonUniformBallot, OpGroupNonUniformBroadcastFirst, value, {value});
    case kShuffle:
      return InSubgroup(context, Capability::GroupNonUniformShuffle, OpGroupNonUniformShuffle, value,
                        {value, context.ReadBits(id, 1)});
    default:
      SHRIKE_FAIL("cannot write a {}", instr.info().name);
  }
}

}  // namespace shrike::spirv::writer

#include "compiler/spirv/writer/opcodes.h"

#include <algorithm>
#include <array>

#include "runtime/base/error.h"

namespace shrike::spirv::writer {
namespace {

using enum ir::Op;
using enum spv::Op;

struct CoreRow {
  ir::Op op;
  spv::Op opcode;
  spv::Op for_booleans = OpNop;
};

constexpr auto kCore = std::to_array<CoreRow>({
    {kIadd, OpIAdd},
    {kIsub, OpISub},
    {kImul, OpIMul},
    {kIneg, OpSNegate},
    {kUdiv, OpUDiv},
    {kIdiv, OpSDiv},
    {kUmod, OpUMod},
    {kIand, OpBitwiseAnd, OpLogicalAnd},
    {kIor, OpBitwiseOr, OpLogicalOr},
    {kIxor, OpBitwiseXor, OpLogicalNotEqual},
    {kInot, OpNot, OpLogicalNot},
    {kIshl, OpShiftLeftLogical},
    {kIshr, OpShiftRightArithmetic},
    {kUshr, OpShiftRightLogical},
    {kBitCount, OpBitCount},
    {kBitReverse, OpBitReverse},
    {kUbfe, OpBitFieldUExtract},
    {kIbfe, OpBitFieldSExtract},
    {kBfi, OpBitFieldInsert},
    {kIeq, OpIEqual, OpLogicalEqual},
    {kIne, OpINotEqual, OpLogicalNotEqual},
    {kIlt, OpSLessThan},
    {kIge, OpSGreaterThanEqual},
    {kUlt, OpULessThan},
    {kUge, OpUGreaterThanEqual},
    {kFeq, OpFOrdEqual},
    {kFneu, OpFUnordNotEqual},
    {kFlt, OpFOrdLessThan},
    {kFge, OpFOrdGreaterThanEqual},
    {kFneg, OpFNegate},
    {kFadd, OpFAdd},
    {kFsub, OpFSub},
    {kFmul, OpFMul},
    {kFdiv, OpFDiv},
    {kI2f, OpConvertSToF},
    {kU2f, OpConvertUToF},
    {kF2f, OpFConvert},
    {kF2i, OpConvertFToS},
    {kF2u, OpConvertFToU},
});

struct GlslRow {
  ir::Op op;
  GLSLstd450 instruction;
};

constexpr auto kGlsl = std::to_array<GlslRow>({
    {kIabs, GLSLstd450SAbs},         {kImin, GLSLstd450SMin},
    {kImax, GLSLstd450SMax},         {kUmin, GLSLstd450UMin},
    {kUmax, GLSLstd450UMax},         {kFindLsb, GLSLstd450FindILsb},
    {kUfindMsb, GLSLstd450FindUMsb}, {kIfindMsb, GLSLstd450FindSMsb},
    {kFabs, GLSLstd450FAbs},         {kFfma, GLSLstd450Fma},
    {kFmin, GLSLstd450NMin},         {kFmax, GLSLstd450NMax},
    {kFfloor, GLSLstd450Floor},      {kFceil, GLSLstd450Ceil},
    {kFtrunc, GLSLstd450Trunc},      {kFroundEven, GLSLstd450RoundEven},
    {kFfract, GLSLstd450Fract},      {kFsqrt, GLSLstd450Sqrt},
    {kFrsq, GLSLstd450InverseSqrt},  {kFexp2, GLSLstd450Exp2},
    {kFlog2, GLSLstd450Log2},        {kFsin, GLSLstd450Sin},
    {kFcos, GLSLstd450Cos},
});

}  // namespace

Term EmitPlainly(Code& code, ir::Op op, Form form, const Operands& operands) {
  if (const auto* row = std::ranges::find(kCore, op, &CoreRow::op); row != kCore.end()) {
    return code.Emit(operands[0].term.kind == ir::ScalarKind::kBool ? row->for_booleans : row->opcode, form, operands);
  }
  const auto* row = std::ranges::find(kGlsl, op, &GlslRow::op);
  SHRIKE_CHECK(row != kGlsl.end(), "SPIR-V has no instruction for {}", Info(op).name);
  return code.Glsl(row->instruction, form, operands);
}

}  // namespace shrike::spirv::writer

// Instructions on scalars and vectors, from a table that says which operands keep each one defined.
#include <spirv/unified1/GLSL.std.450.h>

#include <cmath>
#include <string_view>

#include "fuzz/spirv/generate.h"

namespace shrike::fuzz::edit {
namespace {

// The signature has a letter for the result and one for each operand. All share a width and a number of components.
//   i integer   j integer of another width   d divisor   m not negative   M positive   s shift   y scalar integer
//   f float     F float of another width     p positive  u inside (-1, 1)   g above 1   h above any p   x scalar float
//   b Boolean   B scalar Boolean   o bit offset or count   w word   e small exponent   c two integers   4 four words
//   S the subgroup scope   G a group operation   Q float and exponent   R two floats   D constant divisor
// Limits: U unsigned, W 32 bits, N no 64-bit floats, V a vector, and a digit for the number of components.
struct Family {
  std::string_view signature;
  std::string_view limits;
  std::vector<spv::Op> ops;
  std::vector<GLSLstd450> extended = {};
};

const std::vector<Family>& Families() {
  // clang-format off
  static const std::vector<Family> kFamilies = {
      {"iii", "", {OpIAdd, OpISub, OpIMul, OpBitwiseAnd, OpBitwiseOr, OpBitwiseXor},
       {GLSLstd450UMin, GLSLstd450SMin, GLSLstd450UMax, GLSLstd450SMax}},
      {"ii", "", {OpSNegate, OpNot}, {GLSLstd450SAbs, GLSLstd450SSign}},
      {"iid", "", {OpSDiv, OpSRem, OpSMod}}, {"iid", "U", {OpUDiv, OpUMod}}, {"imM", "", {OpSRem, OpSMod}},
      {"iis", "", {OpShiftLeftLogical, OpShiftRightLogical, OpShiftRightArithmetic}},
      {"iisM", "", {}, {GLSLstd450UClamp, GLSLstd450SClamp}},
      {"ii", "W", {OpBitReverse, OpBitCount}, {GLSLstd450FindILsb, GLSLstd450FindSMsb, GLSLstd450FindUMsb}},
      {"iioo", "W", {OpBitFieldSExtract, OpBitFieldUExtract}}, {"iiioo", "W", {OpBitFieldInsert}},
      {"cii", "U", {OpIAddCarry, OpISubBorrow, OpUMulExtended}}, {"cii", "", {OpSMulExtended}},
      {"ij", "", {OpSConvert}}, {"ij", "U", {OpUConvert}}, {"fF", "", {OpFConvert}}, {"ff", "W", {OpQuantizeToF16}},
      {"bii", "", {OpIEqual, OpINotEqual, OpULessThan, OpSLessThan, OpUGreaterThan, OpSGreaterThan, OpULessThanEqual,
                   OpSLessThanEqual, OpUGreaterThanEqual, OpSGreaterThanEqual}},
      {"bff", "", {OpFOrdEqual, OpFUnordEqual, OpFOrdNotEqual, OpFUnordNotEqual, OpFOrdLessThan, OpFUnordLessThan,
                   OpFOrdGreaterThan, OpFUnordGreaterThan, OpFOrdLessThanEqual, OpFUnordLessThanEqual,
                   OpFOrdGreaterThanEqual, OpFUnordGreaterThanEqual}},
      {"bbb", "", {OpLogicalAnd, OpLogicalOr, OpLogicalEqual, OpLogicalNotEqual}}, {"bb", "", {OpLogicalNot}},
      {"bf", "", {OpIsNan, OpIsInf}}, {"Bb", "V", {OpAny, OpAll}}, {"ibii", "", {OpSelect}}, {"fbff", "", {OpSelect}},
      {"fff", "", {OpFAdd, OpFSub, OpFMul},
       {GLSLstd450FMin, GLSLstd450FMax, GLSLstd450NMin, GLSLstd450NMax, GLSLstd450Step}},
      {"ff", "", {OpFNegate}, {GLSLstd450RoundEven, GLSLstd450Trunc, GLSLstd450FAbs, GLSLstd450FSign, GLSLstd450Floor,
                               GLSLstd450Ceil, GLSLstd450Fract}},
      {"fu", "", {}, {GLSLstd450Round}}, {"ffp", "", {OpFDiv}}, {"ffD", "", {OpFMod, OpFRem}},
      {"ffx", "V", {OpVectorTimesScalar}}, {"xff", "V", {OpDot}},
      {"fu", "N", {}, {GLSLstd450Asin, GLSLstd450Acos, GLSLstd450Atanh, GLSLstd450Tan, GLSLstd450Degrees, GLSLstd450Sinh,
                       GLSLstd450Cosh, GLSLstd450Exp}},
      {"ff", "N", {}, {GLSLstd450Radians, GLSLstd450Sin, GLSLstd450Cos, GLSLstd450Atan, GLSLstd450Tanh, GLSLstd450Asinh,
                       GLSLstd450Exp2}},
      {"fg", "N", {}, {GLSLstd450Log, GLSLstd450Log2, GLSLstd450Acosh}},
      {"fp", "", {}, {GLSLstd450Sqrt, GLSLstd450InverseSqrt, GLSLstd450Normalize}},
      {"fpu", "N", {}, {GLSLstd450Pow, GLSLstd450Atan2}}, {"ffp", "N", {}, {GLSLstd450Atan2}},
      {"ffup", "", {}, {GLSLstd450FMix}}, {"ffff", "", {}, {GLSLstd450Fma, GLSLstd450FaceForward}},
      {"ffug", "", {}, {GLSLstd450FClamp, GLSLstd450NClamp}}, {"fugf", "", {}, {GLSLstd450SmoothStep}},
      {"xp", "", {}, {GLSLstd450Length}}, {"xhf", "", {}, {GLSLstd450Distance}}, {"fff", "3", {}, {GLSLstd450Cross}},
      {"ffu", "", {}, {GLSLstd450Reflect}}, {"fuux", "", {}, {GLSLstd450Refract}}, {"ffe", "", {}, {GLSLstd450Ldexp}},
      {"Qp", "", {}, {GLSLstd450FrexpStruct}}, {"Rf", "", {}, {GLSLstd450ModfStruct}},
      {"wf", "W4", {}, {GLSLstd450PackSnorm4x8, GLSLstd450PackUnorm4x8}},
      {"wf", "W2", {}, {GLSLstd450PackSnorm2x16, GLSLstd450PackUnorm2x16}}, {"wp", "W2", {}, {GLSLstd450PackHalf2x16}},
      {"fw", "W4", {}, {GLSLstd450UnpackSnorm4x8, GLSLstd450UnpackUnorm4x8}},
      {"fw", "W2", {}, {GLSLstd450UnpackSnorm2x16, GLSLstd450UnpackUnorm2x16}},
      {"yii", "UV", {OpSDot, OpUDot, OpSUDot}},
      {"iSGi", "", {OpGroupNonUniformIAdd, OpGroupNonUniformIMul, OpGroupNonUniformSMin, OpGroupNonUniformSMax,
                    OpGroupNonUniformBitwiseAnd, OpGroupNonUniformBitwiseOr, OpGroupNonUniformBitwiseXor}},
      {"iSGi", "U", {OpGroupNonUniformUMin, OpGroupNonUniformUMax}},
      {"4SB", "", {OpGroupNonUniformBallot}}, {"BSB", "", {OpGroupNonUniformAll, OpGroupNonUniformAny}},
      {"iSi", "", {OpGroupNonUniformBroadcastFirst}},
  };
  // clang-format on
  return kFamilies;
}

// The choices that the letters of one signature share.
struct Form {
  uint32_t count;
  uint32_t int_bits;
  uint32_t float_bits;
  bool is_signed;
};

Id LetterType(Editor& editor, const Form& form, char letter) {
  const auto among = [&](std::string_view letters) { return letters.contains(letter); };
  const auto pair = [&](char first, char second) {
    return editor.Intern(OpTypeStruct, 0, {LetterType(editor, form, first), LetterType(editor, form, second)});
  };
  if (among("cQR")) return letter == 'c' ? pair('i', 'i') : pair('f', letter == 'Q' ? 'e' : 'f');
  const Id scalar = among("bB")       ? editor.Bool()
                    : among("ow4")    ? editor.Int()
                    : among("idmMsy") ? editor.Int(form.int_bits, form.is_signed)
                    : letter == 'e'   ? editor.Int(32, true)
                    : letter == 'j'   ? editor.Int(form.int_bits == 8 ? 64 : form.int_bits / 2, form.is_signed)
                    : letter == 'F'   ? editor.Float(form.float_bits == 16 ? 64 : form.float_bits / 2)
                                      : editor.Float(form.float_bits);
  return editor.Vector(scalar, letter == '4' ? 4 : among("Bowxy") ? 1 : form.count);
}

Id LetterOperand(Values& values, const Form& form, char letter) {
  Code& code = values.code;
  if (letter == 'S') return values.editor.Word(Raw(spv::Scope::Subgroup));
  if (letter == 'G') return values.random.Below(3);
  const Id type = LetterType(values.editor, form, letter);
  if (letter == 'D') return values.editor.Real(type, values.random.Pick({1.0, -2.0, 0.5, 1.0625, -2.125}));
  const Id value = values.Make(type);
  const auto masked = [&](uint64_t keep, uint64_t set) {
    const Id kept = code.WithConstant(OpBitwiseAnd, value, keep);
    return set == 0 ? kept : code.WithConstant(OpBitwiseOr, kept, set);
  };
  const uint64_t positive = ~uint64_t{0} >> (65 - form.int_bits);
  // clang-format off
  switch (letter) {
    case 'd': return masked(~uint64_t{1}, 2);
    case 'm': return masked(positive, 0);
    case 'M': return masked(positive, 64);
    case 's': return masked(form.int_bits - 1, 0);
    case 'o': return values.random.OneIn(4) ? values.editor.Word(16) : masked(15, 0);
    case 'e': return code.WithConstant(OpISub, masked(3, 0), 2);
    case 'p': return values.Scaled(value, 0.5, 2.5);
    case 'u': return values.Scaled(value, 0.1875, 0.015625);
    case 'g': return values.Scaled(value, 0.5, 3.5);
    case 'h': return values.Scaled(value, 0.5, 7);
    default: return value;
  }
  // clang-format on
}

void RequireFor(Editor& editor, spv::Op op) {
  using enum spv::Capability;
  if (op >= OpSDot) {
    editor.Require(DotProduct, "SPV_KHR_integer_dot_product");
    editor.Require(DotProductInputAll);
  } else if (op >= OpGroupNonUniformAll) {
    editor.Require(op <= OpGroupNonUniformAny   ? GroupNonUniformVote
                   : op < OpGroupNonUniformIAdd ? GroupNonUniformBallot
                                                : GroupNonUniformArithmetic);
  }
}

Id TabledInstruction(Values& values, Form form) {
  size_t total = 0;
  for (const Family& family : Families()) total += family.ops.size() + family.extended.size();
  size_t choice = values.random.Below(total);
  const Family* family = Families().data();
  for (; choice >= family->ops.size() + family->extended.size(); ++family)
    choice -= family->ops.size() + family->extended.size();
  for (const char limit : family->limits) {
    if (limit == 'U') form.is_signed = false;
    if (limit == 'W') form.int_bits = 32;
    if (limit == 'W' || (limit == 'N' && form.float_bits == 64)) form.float_bits = 32;
    if (limit == 'V') form.count = values.random.Between(2, 4);
    if (limit <= '4') form.count = limit - '0';
  }
  Ids operands;
  for (const char letter : family->signature.substr(1)) operands.push_back(LetterOperand(values, form, letter));
  const Id type = LetterType(values.editor, form, family->signature[0]);
  if (choice >= family->ops.size())
    return values.Fold(values.code.Glsl(family->extended[choice - family->ops.size()], type, operands));
  RequireFor(values.editor, family->ops[choice]);
  const Id word = values.Fold(values.code.Emit(family->ops[choice], type, operands));
  if (family->signature.starts_with("ii")) values.pool.push_back(values.Mix(values.Word(), word));
  return word;
}

// Between integers and floats, near zero or over the integer's whole range.
Id NumericConversion(Values& values, const Form& form) {
  const Id integer = LetterType(values.editor, form, 'i');
  const Id real = LetterType(values.editor, form, 'f');
  const bool is_signed = values.random.OneIn(2);
  const int range = values.random.OneIn(3) ? 3 : std::min(form.int_bits, form.float_bits == 16 ? 15U : 64U);
  if (values.random.OneIn(2)) {
    const double scale = std::ldexp(1, range - 3);
    const Id operand = values.Scaled(values.Make(real), scale, is_signed ? 0 : 4 * scale);
    const Id result = is_signed ? integer : values.editor.Like(integer, values.editor.Int(form.int_bits));
    return values.Fold(values.code.Emit(is_signed ? OpConvertFToS : OpConvertFToU, result, {operand}));
  }
  const Id top = values.code.WithConstant(is_signed ? OpShiftRightArithmetic : OpShiftRightLogical,
                                          values.Make(integer), form.int_bits - 3);
  const Id operand = values.code.WithConstant(OpShiftLeftLogical, top, range - 3);
  const Id result = values.code.Emit(is_signed ? OpConvertSToF : OpConvertUToF, real, {operand});
  return values.Fold(values.Scaled(result, std::ldexp(1, 3 - range), 0));
}

// Regroups the bits of a vector or scalar.
Id Regrouping(Values& values) {
  const uint32_t total = values.random.Pick({32, 64});
  const auto type = [&] {
    const uint32_t count = 1 << values.random.Below(3);
    return values.editor.Vector(values.editor.Int(total / count, values.random.OneIn(2)), count);
  };
  const Id operand = values.Make(type());
  const Id result = type();
  return values.Fold(result == values.editor.TypeOf(operand) ? operand
                                                             : values.code.Emit(OpBitcast, result, {operand}));
}

}  // namespace

Id GenerateArithmetic(Values& values) {
  Random& random = values.random;
  const Form form = {random.OneIn(2) ? 1 : 2 + random.Below(3), values.IntBits(), values.FloatBits(), random.OneIn(2)};
  if (random.OneIn(30)) return Regrouping(values);
  return random.OneIn(10) ? NumericConversion(values, form) : TabledInstruction(values, form);
}

}  // namespace shrike::fuzz::edit

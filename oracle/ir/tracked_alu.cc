// An op takes its bounds from the SPIR-V instruction of the same meaning. The IR defines what SPIR-V leaves undefined,
// so exact integers never go that way, and a result is undefined only if an operand is.
#include "oracle/ir/tracked_alu.h"

#include <cmath>

#include "oracle/ir/alu.h"
#include "oracle/value/conversion.h"
#include "oracle/value/detour.h"
#include "oracle/value/float.h"
#include "oracle/value/integer.h"

namespace shrike::oracle::flat {
namespace {

using enum ir::Op;

// clang-format off
Value BoundIntegers(ir::Op op, unsigned width, const Value& a, const Value& b) {
  switch (op) {
    case kIadd: return IAdd(a, b);
    case kIsub: return ISub(a, b);
    case kImul: return IMul(a, b);
    case kIneg: return SNegate(a);
    case kIabs: return SAbs(a);
    case kUdiv: return UDiv(a, b);
    case kIdiv: return SDiv(a, b);
    case kUmod: return UMod(a, b);
    case kIrem: return SRem(a, b);
    case kImod: return SMod(a, b);
    case kImin: return SMin(a, b);
    case kImax: return SMax(a, b);
    case kUmin: return UMin(a, b);
    case kUmax: return UMax(a, b);
    case kIand: return BitwiseAnd(a, b);
    case kIor: return BitwiseOr(a, b);
    case kIxor: return BitwiseXor(a, b);
    case kInot: return Not(a);
    case kIshl: return ShiftLeftLogical(a, b);
    case kIshr: return ShiftRightArithmetic(a, b);
    case kUshr: return ShiftRightLogical(a, b);
    case kIeq: return IEqual(a, b);
    case kIne: return INotEqual(a, b);
    case kIlt: return SLessThan(a, b);
    case kIge: return SGreaterThanEqual(a, b);
    case kUlt: return ULessThan(a, b);
    case kUge: return UGreaterThanEqual(a, b);
    case kI2i: return SConvert(a, width);
    case kU2u: case kB2i: return UConvert(a, width);
    default: return Value::Unknown(0, width);
  }
}

Value BoundFloats(ir::Op op, const FloatContext& context, unsigned width, const Value& a, const Value& b, const Value& c) {
  switch (op) {
    case kFeq: return FOrdEqual(context, a, b);
    case kFneu: return FUnordNotEqual(context, a, b);
    case kFlt: return FOrdLessThan(context, a, b);
    case kFge: return FOrdGreaterThanEqual(context, a, b);
    case kFneg: return FNegate(context, a);
    case kFabs: return FAbs(context, a);
    case kFadd: case kFaddRtz: return FAdd(context, a, b);
    case kFsub: return FSub(context, a, b);
    case kFmul: case kFmulRtz: return FMul(context, a, b);
    case kFfma: case kFfmaRtz: return Fma(context, a, b, c);
    case kFmin: return NMin(context, a, b);
    case kFmax: return NMax(context, a, b);
    case kFsat: return NClamp(context, a, Value::Float(0, width), Value::Float(1, width));
    case kFfloor: return Floor(context, a);
    case kFceil: return Ceil(context, a);
    case kFtrunc: return Trunc(context, a);
    case kFroundEven: return RoundEven(context, a);
    case kFfract: return Fract(context, a);
    case kLdexp: return Ldexp(context, a, b);
    case kFrexpSig: return FrexpSignificand(context, a);
    case kFrexpExp: return FrexpExponent(context, a);
    case kFdiv: return FDiv(context, a, b);
    case kFrcp: return Reciprocal(context, a);
    case kFsqrt: return Sqrt(context, a);
    case kFrsq: return InverseSqrt(context, a);
    case kFexp2: return Exp2(context, a);
    case kFlog2: return Log2(context, a);
    case kFsin: return Sin(context, a);
    case kFcos: return Cos(context, a);
    case kB2f: return ConvertUToF(context, UConvert(a, 32), width);
    case kI2f: case kI2fRtz: return ConvertSToF(context, a, width);
    case kU2f: case kU2fRtz: return ConvertUToF(context, a, width);
    case kF2f: case kF2fRtz: return FConvert(context, a, width);
    case kF2i: return ConvertFToS(context, a, width);
    case kF2u: return ConvertFToU(context, a, width);
    default: return Value::Unknown(0, width);
  }
}
// clang-format on

bool RoundsTowardZero(ir::Op op) {
  return op == kFaddRtz || op == kFmulRtz || op == kFfmaRtz || op == kI2fRtz || op == kU2fRtz || op == kF2fRtz;
}

}  // namespace

FloatContext ContextOf(const Step& step, Precision precision) {
  FloatContext context = {.precision = precision,
                          .keeps_infinities = precision == Precision::kOurs,
                          .no_contraction = step.exact,
                          .relaxed = step.relaxed};
  for (FloatControls& controls : context.controls) {
    controls.preserve_specials = controls.preserve_denormals = step.exact && precision == Precision::kOurs;
    if (RoundsTowardZero(step.op)) controls.rounding = Rounding::kTowardZero;
  }
  return context;
}

Value TrackAlu(const Step& step, const FloatContext& context, unsigned result_width, const Value& a, const Value& b,
               const Value& c, const Value& d) {
  if (step.op == kMov) return a;
  if (step.op == kBcsel) return Select(a, b, c, Reading::kBits);
  const uint64_t nominal = Evaluate(step.op, step.width, result_width, {a.bits, b.bits, c.bits, d.bits});
  if (step.opacity == Opacity::kExposed) return Value::Undefined(nominal, result_width);

  const ir::OpInfo& info = ir::Info(step.op);
  const bool floats = info.result.is_float() || info.srcs[0].is_float();
  const bool fixed = !floats || (step.exact && !step.approximate && context.precision == Precision::kOurs);
  // Float arithmetic treats all NaNs alike.
  const auto settled = [&](const Value& value, uint32_t source) {
    return value.exact() || (value.kind == Value::Kind::kNan && info.srcs[source].is_float());
  };
  if (fixed && settled(a, 0) && settled(b, 1) && settled(c, 2) && d.exact()) {
    Value result = Value::Exact(nominal, result_width);
    if (info.result.is_float() && std::isnan(result.AsFloat())) result.kind = Value::Kind::kNan;
    if (!floats || step.op == kFneg || step.op == kFabs) FollowBitsOf(result, a, b, c, d);
    return result;
  }
  Value result =
      floats ? BoundFloats(step.op, context, result_width, a, b, c) : BoundIntegers(step.op, result_width, a, b);
  if (result.unknown() || !result.Admits(nominal)) return UnknownFrom(nominal, result_width, a, b, c, d);
  result.bits = nominal;
  return result;
}

}  // namespace shrike::oracle::flat

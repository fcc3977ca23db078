// Roots, exponentials and logarithms: monotonic functions, bounded by their values at the operand's ends and the
// errors of Vulkan's table. The hyperbolic functions inherit the bounds of their formulas.
#include <cmath>
#include <numbers>

#include "oracle/value/float.h"
#include "oracle/value/rules.h"

namespace shrike::oracle {
namespace {

using Function = double (*)(double);

// 3 + 2|x| ULP, or 1 + 2|x| in half precision. The second part is taken as an error in x, which is where it comes
// from, and |x| as the magnitude of x's terms, since a compiler may regroup them with its own scaling.
Value Exponential(const FloatContext& context, const Value& x, Function function, double log_of_base) {
  const Rules rules = Rules::Approximate(context, x.width);
  const uint64_t nominal = rules.Encode(function(rules.Number(x)));
  if (rules.IsKeptInfinity(x)) return x.AsFloat() < 0 ? rules.Within(nominal, {}) : Value::Exact(nominal, x.width);
  const std::optional<Estimate> estimate = rules.Read(x);
  if (!estimate) return UnknownFrom(nominal, x.width, x);
  const double drift = rules.Ulps(2.125 * estimate->polynomial.magnitude) / log_of_base;
  const Interval bounds = Widen(estimate->Bounds(), drift);
  return rules.Near(nominal, {function(bounds.low), function(bounds.high)}, x.width == 16 ? 1 : 3);
}

Value Logarithm(const FloatContext& context, const Value& x, Function function) {
  const Rules rules = Rules::Approximate(context, x.width);
  const uint64_t nominal = rules.Encode(function(rules.Number(x)));
  const std::optional<Interval> bounds = rules.Bounds(x);
  if (!bounds || bounds->low <= 0) return UnknownFrom(nominal, x.width, x);
  Interval range = {function(bounds->low), function(bounds->high)};
  const bool half = rules.format.precision < 24;
  if (bounds->low <= 2 && bounds->high >= 0.5 && !(half && rules.ours)) range = Widen(range, half ? 0x1p-7 : 0x1p-21);
  return rules.Near(nominal, range, 3);
}

// The bounds of `formula` around the correctly rounded function(x).
Value Inherit(const FloatContext& context, const Value& formula, Function function, const Value& x) {
  const Rules rules(context, x.width);
  return Centre(context, WithNominal(formula, rules.Encode(function(rules.Number(x)))));
}

// (exp(x) + sign * exp(-x)) / 2
Value HalfSumOfExponentials(const FloatContext& inside, const Value& x, double sign) {
  const Value mirrored = FMul(inside, Value::Float(sign, x.width), Exp(inside, FNegate(inside, x)));
  return FMul(inside, FAdd(inside, Exp(inside, x), mirrored), Value::Float(0.5, x.width));
}

// log(x + sqrt(x * x + offset))
Value LogOfRootSum(const FloatContext& context, const Value& operand, double offset) {
  const FloatContext inside = Formula(context).inside();
  const Value x = Settle(operand);
  return Log(inside, FAdd(inside, x, Sqrt(inside, Fma(inside, x, x, Value::Float(offset, x.width)))));
}

}  // namespace

// Inherited from 1 / inversesqrt(x): 2 + 2.5 ULP, and their product.
Value Sqrt(const FloatContext& context, const Value& x) {
  const Rules rules = Rules::Approximate(context, x.width);
  const uint64_t nominal = rules.Encode(std::sqrt(rules.Number(x)));
  const std::optional<Interval> bounds = rules.Bounds(x);
  if (!bounds || bounds->low < 0) return UnknownFrom(nominal, x.width, x);
  if (bounds->high == 0) return rules.Within(nominal, {});
  return rules.Near(nominal, {std::sqrt(bounds->low), std::sqrt(bounds->high)}, rules.ours ? 3 : 4.6);
}

Value InverseSqrt(const FloatContext& context, const Value& x) {
  const Rules rules = Rules::Approximate(context, x.width);
  const uint64_t nominal = rules.Encode(1 / std::sqrt(rules.Number(x)));
  const std::optional<Interval> bounds = rules.Bounds(x);
  if (!bounds || bounds->low <= 0) return UnknownFrom(nominal, x.width, x);
  return rules.Near(nominal, {1 / std::sqrt(bounds->high), 1 / std::sqrt(bounds->low)}, 2);
}

Value Exp(const FloatContext& context, const Value& x) { return Exponential(context, x, ::exp, 1); }
Value Exp2(const FloatContext& context, const Value& x) { return Exponential(context, x, ::exp2, std::numbers::ln2); }
Value Log(const FloatContext& context, const Value& x) { return Logarithm(context, x, ::log); }
Value Log2(const FloatContext& context, const Value& x) { return Logarithm(context, x, ::log2); }

Value Pow(const FloatContext& context, const Value& x, const Value& y) {
  const Rules rules = Rules::Approximate(context, x.width);
  const uint64_t nominal = rules.Encode(std::pow(rules.Number(x), rules.Number(y)));
  const std::optional<Interval> base = rules.Bounds(x);
  const std::optional<Interval> power = rules.Bounds(y);
  if (!base || !power || base->low < 0 || (base->low == 0 && power->low <= 0)) {
    return UnknownFrom(nominal, x.width, x, y);
  }
  const FloatContext inside = Formula(context).inside();
  const auto formula = [&](const Value& of) { return Exp2(inside, FMul(inside, y, Log2(inside, of))); };
  if (base->low > 0) return Centre(context, WithNominal(formula(x), nominal));
  // From a base of zero, whose power is zero, the function rises.
  if (base->high == 0) return rules.Within(nominal, {});
  const uint64_t top = EncodeFloat(std::max(base->high, rules.format.min_normal), x.width, Rounding::kUp);
  return rules.Within(nominal, Join(formula(Value::Exact(top, x.width)).FloatBounds(), {}));
}

Value Sinh(const FloatContext& context, const Value& x) {
  return Inherit(context, HalfSumOfExponentials(Formula(context).inside(), x, -1), ::sinh, x);
}

Value Cosh(const FloatContext& context, const Value& x) {
  return Inherit(context, HalfSumOfExponentials(Formula(context).inside(), x, 1), ::cosh, x);
}

Value Tanh(const FloatContext& context, const Value& x) {
  return Inherit(context, FDiv(context, Sinh(context, x), Cosh(context, x)), ::tanh, x);
}

Value Asinh(const FloatContext& context, const Value& x) {
  return Inherit(context, LogOfRootSum(context, x, 1), ::asinh, x);
}

Value Acosh(const FloatContext& context, const Value& x) {
  return Inherit(context, LogOfRootSum(context, x, -1), ::acosh, x);
}

Value Atanh(const FloatContext& context, const Value& x) {
  const FloatContext inside = Formula(context).inside();
  const Value one = Value::Float(1, x.width);
  const Value logarithm = Log(inside, FDiv(inside, FAdd(inside, one, x), FSub(inside, one, x)));
  return Inherit(context, FMul(inside, logarithm, Value::Float(0.5, x.width)), ::atanh, x);
}

}  // namespace shrike::oracle

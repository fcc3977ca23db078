// Functions made of a few pieces. Where the bounds fall within one piece that passes an operand through, as in
// max(x, 0) for a positive x, the operand keeps its polynomial: a compiler may see the same, and regroup across.
#include <cmath>

#include "oracle/value/detour.h"
#include "oracle/value/float.h"
#include "oracle/value/rules.h"

namespace shrike::oracle {
namespace {

using Function = double (*)(double);

double NearestEven(double x) { return std::nearbyint(x); }
double NearestOrLower(double x) { return NearestEven(x) - x == 0.5 ? x - 0.5 : NearestEven(x); }
double NearestOrHigher(double x) { return x - NearestEven(x) == 0.5 ? x + 0.5 : NearestEven(x); }
double SignOf(double x) { return x > 0 ? 1 : x < 0 ? -1 : std::isnan(x) ? 0 : x; }

// A function that never decreases and never rounds, and lies between `lowest` and `highest`.
Value Staircase(const FloatContext& context, const Value& x, Function nominal, Function lowest, Function highest) {
  const Rules rules(context, x.width);
  const uint64_t bits = rules.Encode(nominal(rules.Number(x)));
  const std::optional<Interval> bounds = rules.Bounds(x);
  if (!bounds) return UnknownFrom(bits, x.width, x);
  return FollowNumber(rules.Within(bits, {lowest(bounds->low), highest(bounds->high)}), x);
}

Value Staircase(const FloatContext& context, const Value& x, Function function) {
  return Staircase(context, x, function, function, function);
}

// x - whole, where `whole` is x rounded to an integer. If that is undecided, anything in `range`.
Value Fraction(const FloatContext& context, const Value& x, const Value& whole, Interval range) {
  const Value difference = Settle(FSub(Formula(context).inside(), Settle(x), Settle(whole)));
  if (whole.unknown()) return Forget(difference);
  const Interval bounds = IsPoint(whole.FloatBounds()) ? difference.FloatBounds() : range;
  return Value::BoundedFloat(difference.bits, x.width,
                             {std::max(bounds.low, range.low), std::min(bounds.high, range.high)});
}

// x - y * whole(x / y), as Vulkan bounds it, around the true remainder.
Value Remainder(const FloatContext& context, const Value& x, const Value& y, double nominal,
                Value (*whole)(const FloatContext&, const Value&)) {
  const Formula formula(context);
  const FloatContext& inside = formula.inside();
  const Value count = Settle(whole(inside, FDiv(context, x, y)));
  const Value multiple = FMul(inside, formula.Edge(y), count);
  const Value rest = Renominate(FSub(inside, formula.Edge(x), multiple), Rules(context, x.width).Encode(nominal));
  return formula.Edge(IsPoint(count.FloatBounds()) ? rest : Centre(context, rest));
}

// The lesser operand, or with `sign` -1 the greater. The nominal result passes over a NaN, and orders zeros.
Value Extreme(const FloatContext& context, const Value& a, const Value& b, double sign) {
  const Rules rules(context, a.width);
  const double left = sign * rules.Number(a);
  const double right = sign * rules.Number(b);
  const bool first = std::isnan(right) || left < right || (left == right && std::signbit(left));
  const uint64_t nominal = rules.Flush(first ? a.bits : b.bits);
  const std::optional<Estimate> x = rules.Read(a);
  const std::optional<Estimate> y = rules.Read(b);
  if ((rules.IsKeptInfinity(a) || rules.IsKeptInfinity(b)) && (x || rules.IsKeptInfinity(a)) &&
      (y || rules.IsKeptInfinity(b))) {
    const std::optional<Estimate>& chosen = first ? x : y;
    return chosen ? chosen->ToValue(nominal, a.width) : Value::Exact(nominal, a.width);
  }
  if (!x || !y) return UnknownFrom(nominal, a.width, a, b);
  const Interval p = x->Bounds();
  const Interval q = y->Bounds();
  if (p.high <= q.low) return (sign > 0 ? x : y)->ToValue(nominal, a.width);
  if (q.high <= p.low) return (sign > 0 ? y : x)->ToValue(nominal, a.width);
  const Interval range = sign > 0 ? Interval{std::min(p.low, q.low), std::min(p.high, q.high)}
                                  : Interval{std::max(p.low, q.low), std::max(p.high, q.high)};
  return Either(*x, *y, range).ToValue(nominal, a.width);
}

bool IsCertainly(const Value& condition, bool truth) { return condition.exact() && (condition.bits != 0) == truth; }

Value ExtremeOfNumbers(const FloatContext& context, const Value& a, const Value& b, double sign) {
  if (IsCertainly(IsNan(context, a), true)) return Extreme(context, b, b, sign);
  if (IsCertainly(IsNan(context, b), true)) return Extreme(context, a, a, sign);
  return Extreme(context, a, b, sign);
}

// The exponent that frexp gives for everything that `x` may be, if there is just one.
std::optional<int> CommonExponent(const Rules& rules, const Value& x) {
  const std::optional<Interval> bounds = rules.Bounds(x);
  if (!bounds) return std::nullopt;
  if (Magnitude(*bounds) == 0) return 0;
  if (Mignitude(*bounds) < rules.format.min_normal) return std::nullopt;
  const int exponent = std::ilogb(bounds->low);
  return exponent == std::ilogb(bounds->high) ? std::optional(exponent + 1) : std::nullopt;
}

}  // namespace

Value FAbs(const FloatContext& context, const Value& x) {
  const Rules rules(context, x.width);
  const uint64_t nominal = rules.Flush(x.bits) & ~SignBit(x.width);
  if (rules.IsKeptInfinity(x)) return Value::Exact(nominal, x.width);
  const std::optional<Estimate> estimate = rules.Read(x);
  if (!estimate) return UnknownFrom(nominal, x.width, x);
  const Interval bounds = estimate->Bounds();
  if (bounds.low >= 0) return estimate->ToValue(nominal, x.width);
  if (bounds.high <= 0) return (-*estimate).ToValue(nominal, x.width);
  return Either(*estimate, *estimate, {0, Magnitude(bounds)}).ToValue(nominal, x.width);
}

Value FSign(const FloatContext& context, const Value& x) { return Staircase(context, x, SignOf); }
Value Floor(const FloatContext& context, const Value& x) { return Staircase(context, x, ::floor); }
Value Ceil(const FloatContext& context, const Value& x) { return Staircase(context, x, ::ceil); }
Value Trunc(const FloatContext& context, const Value& x) { return Staircase(context, x, ::trunc); }
Value RoundEven(const FloatContext& context, const Value& x) { return Staircase(context, x, NearestEven); }

Value Round(const FloatContext& context, const Value& x) {
  return Staircase(context, x, NearestEven, NearestOrLower, NearestOrHigher);
}

Value Fract(const FloatContext& context, const Value& x) { return Fraction(context, x, Floor(context, x), {0, 1}); }

Value ModfFraction(const FloatContext& context, const Value& x) {
  const Value fraction = Fraction(context, x, Trunc(context, x), {-1, 1});
  const uint64_t magnitude = std::isinf(x.AsFloat()) ? 0 : fraction.bits & ~SignBit(x.width);
  return WithNominal(fraction, magnitude | (x.bits & SignBit(x.width)));
}

Value FMod(const FloatContext& context, const Value& x, const Value& y) {
  const double remainder = std::fmod(x.AsFloat(), y.AsFloat());
  const bool opposite = remainder != 0 && (remainder < 0) != (y.AsFloat() < 0);
  return Remainder(context, x, y, opposite ? remainder + y.AsFloat() : remainder + 0.0, Floor);
}

Value FRem(const FloatContext& context, const Value& x, const Value& y) {
  return Remainder(context, x, y, std::fmod(x.AsFloat(), y.AsFloat()), Trunc);
}

Value FMin(const FloatContext& context, const Value& a, const Value& b) { return Extreme(context, a, b, 1); }
Value FMax(const FloatContext& context, const Value& a, const Value& b) { return Extreme(context, a, b, -1); }
Value NMin(const FloatContext& context, const Value& a, const Value& b) { return ExtremeOfNumbers(context, a, b, 1); }
Value NMax(const FloatContext& context, const Value& a, const Value& b) { return ExtremeOfNumbers(context, a, b, -1); }

Value FClamp(const FloatContext& context, const Value& x, const Value& low, const Value& high) {
  const Value result = FMin(context, FMax(context, x, low), high);
  return IsCertainly(FOrdGreaterThan(context, low, high), false) ? result : Forget(result);
}

Value NClamp(const FloatContext& context, const Value& x, const Value& low, const Value& high) {
  const Value result = NMin(context, NMax(context, x, low), high);
  return IsCertainly(FOrdGreaterThan(context, low, high), false) ? result : Forget(result);
}

Value Step(const FloatContext& context, const Value& edge, const Value& x) {
  const Rules rules(context, x.width);
  const Value below = FOrdLessThan(context, x, edge);
  const double nominal = below.bits != 0 ? 0 : 1;
  if (!rules.Bounds(x) || !rules.Bounds(edge)) return UnknownFrom(rules.Encode(nominal), x.width, edge, x);
  return rules.Within(rules.Encode(nominal), below.exact() ? Interval{nominal, nominal} : Interval{0, 1});
}

Value SmoothStep(const FloatContext& context, const Value& edge0, const Value& edge1, const Value& x) {
  const Formula formula(context);
  const FloatContext& inside = formula.inside();
  const auto constant = [&](double number) { return Value::Float(number, x.width); };
  const Value start = formula.Edge(edge0);
  const Value ratio = FDiv(inside, FSub(inside, formula.Edge(x), start), FSub(inside, formula.Edge(edge1), start));
  // No compiler can see through the clamp unless it knows the operands.
  const Value t = Settle(FClamp(inside, ratio, constant(0), constant(1)));
  const Value result = FMul(inside, FMul(inside, t, t), FSub(inside, constant(3), FMul(inside, constant(2), t)));
  const bool defined = context.precision == Precision::kOurs || IsCertainly(FOrdLessThan(context, edge0, edge1), true);
  return defined ? formula.Edge(result) : Forget(result);
}

Value Ldexp(const FloatContext& context, const Value& x, const Value& exponent) {
  Rules rules(context, x.width);
  rules.may_flush = true;
  const auto shift = static_cast<int>(std::clamp<int64_t>(exponent.AsSigned(), -4096, 4096));
  const uint64_t nominal = rules.Encode(std::ldexp(rules.Number(x), shift));
  const std::optional<Interval> bounds = rules.Bounds(x);
  if (!bounds || !exponent.exact() || shift > 2 - rules.format.min_exponent) {
    return UnknownFrom(nominal, x.width, x, exponent);
  }
  Interval range = {std::ldexp(bounds->low, shift), std::ldexp(bounds->high, shift)};
  if (Magnitude(*bounds) != 0 && Mignitude(range) < rules.format.min_normal) {
    range = Widen(range, rules.format.min_denormal);
  }
  return FollowNumber(rules.Within(nominal, shift < rules.format.min_exponent ? Join(range, {}) : range), x);
}

Value FrexpSignificand(const FloatContext& context, const Value& x) {
  const Rules rules(context, x.width);
  int ignored = 0;
  const uint64_t nominal = rules.Encode(std::frexp(rules.Number(x), &ignored));
  const std::optional<int> exponent = CommonExponent(rules, x);
  if (!exponent) return UnknownFrom(nominal, x.width, x);
  const Interval bounds = *rules.Bounds(x);
  return rules.Within(nominal, {std::ldexp(bounds.low, -*exponent), std::ldexp(bounds.high, -*exponent)});
}

Value FrexpExponent(const FloatContext& context, const Value& x) {
  const Rules rules(context, x.width);
  int nominal = 0;
  if (std::isfinite(x.AsFloat())) std::frexp(rules.Number(x), &nominal);
  return CommonExponent(rules, x) ? Value::Exact(nominal, 32) : UnknownFrom(nominal, 32, x);
}

}  // namespace shrike::oracle

// Sums, products and quotients. Under NoContraction an operation rounds once, so its bounds are those of its operands'
// ends. Otherwise it joins its operands' polynomials (see estimate.h).
#include <array>
#include <cmath>

#include "oracle/value/float.h"
#include "oracle/value/rules.h"

namespace shrike::oracle {
namespace {

struct Operation {
  uint64_t (*round)(uint64_t a, uint64_t b, unsigned width, Rounding rounding);
  Estimate (*estimate)(const Estimate& a, const Estimate& b);
};

constexpr Operation kAdd = {AddFloats, &operator+ };
constexpr Operation kMultiply = {MultiplyFloats, &operator* };

bool IsSpecial(const Value& a) { return a.kind == Value::Kind::kNan || (a.exact() && !std::isfinite(a.AsFloat())); }

// The nominal result and no other, but for a NaN's payload.
Value Preserved(uint64_t nominal, unsigned width) {
  Value result = Value::Exact(nominal, width);
  if (std::isnan(result.AsFloat())) result.kind = Value::Kind::kNan;
  return result;
}

// Whether SignedZeroInfNanPreserve fixes the result. It does not stop regrouping, such as a - a to 0.
bool IsPreserved(const Rules& rules, bool apart, uint64_t nominal, const Value& a, const Value& b) {
  if (!rules.preserve_specials) return false;
  const auto certain = [&](const Value& x) {
    const bool may_vanish = rules.may_flush && FlushDenormal(x.bits, x.width) != x.bits;
    return x.kind == Value::Kind::kNan || (x.exact() && !may_vanish && (apart || x.plain()));
  };
  if (!certain(a) || !certain(b)) return false;
  if (IsSpecial(a) || IsSpecial(b)) return apart || IsSpecial(a) != IsSpecial(b);
  const double result = DecodeFloat(nominal, rules.width);
  if (result == 0 && (a.AsFloat() == 0 || b.AsFloat() == 0)) return true;
  return apart && rules.rounding_known && (std::isinf(result) || (result == 0 && !rules.may_flush));
}

Value Overflowed(uint64_t nominal, unsigned width) {
  return {.bits = nominal, .width = static_cast<uint8_t>(width), .kind = Value::Kind::kOverflow};
}

// Whether one operation on known numbers must overflow, which SignedZeroInfNanPreserve does not let it ignore.
bool MustOverflow(const Rules& rules, bool apart, const Value& a, const Value& b) {
  const auto certain = [&](const Value& x) { return x.exact() && (apart || x.plain()) && !IsSpecial(x); };
  return rules.preserve_specials && !rules.ours && !rules.narrowed && certain(a) && certain(b);
}

// Whether an infinite operand gives an infinite result, however the expression is regrouped. A sum must not overflow
// the other way first. A factor must not be a sum, whose terms could differ in sign, nor so small that it could vanish
// in a product with the next.
bool KeepsInfinity(const Rules& rules, const Operation& operation, const Value& a, const Value& b) {
  if (!rules.IsKeptInfinity(a) && !rules.IsKeptInfinity(b)) return false;
  const Value& other = rules.IsKeptInfinity(a) ? b : a;
  const bool adds = &operation == &kAdd;
  if (rules.IsKeptInfinity(other)) return adds && a.bits == b.bits;
  const std::optional<Estimate> estimate = rules.Read(other);
  if (!estimate) return false;
  if (adds) return estimate->polynomial.reach <= rules.format.max / 4;
  return rules.width >= 32 && estimate->polynomial.terms == 1 && Mignitude(estimate->Bounds()) >= 0x1p-16;
}

// Whether one operand is arbitrary, and the other cannot hide that.
bool PassesArbitrary(const Operation& operation, const Value& a, const Value& b) {
  if (!HasOneArbitrary(a, b)) return false;
  const Interval other = (a.arbitrary ? b : a).FloatBounds();
  return std::isfinite(Magnitude(other)) && (&operation == &kAdd || !other.Contains(0));
}

// The least and the greatest float within `bounds`.
std::array<uint64_t, 2> Ends(Interval bounds, unsigned width) {
  return {EncodeFloat(bounds.low, width, Rounding::kUp), EncodeFloat(bounds.high, width, Rounding::kDown)};
}

Value RoundOnce(const Rules& rules, const Operation& operation, uint64_t nominal, const Value& a, const Value& b) {
  const std::optional<Interval> x = rules.Bounds(a);
  const std::optional<Interval> y = rules.Bounds(b);
  if (!x || !y) return UnknownFrom(nominal, rules.width, a, b);
  Interval range = {HUGE_VAL, -HUGE_VAL};
  for (const uint64_t x_end : Ends(*x, rules.width)) {
    for (const uint64_t y_end : Ends(*y, rules.width)) {
      range = Join(range, {DecodeFloat(operation.round(x_end, y_end, rules.width, rules.lowest()), rules.width),
                           DecodeFloat(operation.round(x_end, y_end, rules.width, rules.highest()), rules.width)});
    }
  }
  // Hardware may flush a result that rounds up to the least normal number.
  if (rules.may_flush && Mignitude(range) == rules.format.min_normal) range = Join(range, {});
  return rules.Within(nominal, range);
}

Value Regroup(const Rules& rules, const Operation& operation, uint64_t nominal, const Value& a, const Value& b) {
  const std::optional<Estimate> x = rules.Read(a);
  const std::optional<Estimate> y = rules.Read(b);
  if (!x || !y) return UnknownFrom(nominal, rules.width, a, b);
  return rules.Regroupable(nominal, operation.estimate(*x, *y), x->atomic() && y->atomic());
}

Value Apply(const FloatContext& context, const Operation& operation, const Value& a, const Value& b) {
  const Rules rules(context, a.width);
  const uint64_t nominal =
      rules.Flush(operation.round(rules.Flush(a.bits), rules.Flush(b.bits), rules.width, rules.rounding));
  if (IsPreserved(rules, context.no_contraction, nominal, a, b)) return Preserved(nominal, rules.width);
  if (KeepsInfinity(rules, operation, a, b)) return Value::Exact(nominal, rules.width);
  if (PassesArbitrary(operation, a, b)) return Value::Arbitrary(nominal, rules.width);
  if (MustOverflow(rules, context.no_contraction, a, b) && std::isinf(DecodeFloat(nominal, rules.width))) {
    return Overflowed(nominal, rules.width);
  }
  if (!context.no_contraction) return Regroup(rules, operation, nominal, a, b);
  if (rules.narrowed) return Settle(Regroup(rules, operation, nominal, Settle(a), Settle(b)));
  return RoundOnce(rules, operation, nominal, a, b);
}

// Flips the sign and loses nothing.
Value Flip(const Value& a) {
  if (a.kind == Value::Kind::kIntegerRange) return Value::Unknown(a.bits ^ SignBit(a.width), a.width);
  Value flipped = a;
  flipped.bits ^= SignBit(a.width);
  const Estimate negated = -Estimate{a.range, a.polynomial};
  flipped.range = negated.range;
  flipped.polynomial = negated.polynomial;
  return flipped;
}

Value Reduce(const FloatContext& context, const Operation& operation, Values operands) {
  const Formula formula(context);
  Value result = formula.Edge(operands.front());
  for (const Value& operand : operands.subspan(1)) {
    result = Apply(formula.inside(), operation, result, formula.Edge(operand));
  }
  return formula.Edge(result);
}

// What SignedZeroInfNanPreserve makes of a quotient that takes or gives a zero, an infinity or a NaN, if it fixes that.
std::optional<Value> SpecialQuotient(const Rules& rules, bool apart, const Value& a, const Value& b) {
  const auto certain = [&](const Value& x) {
    return x.kind == Value::Kind::kNan || (x.exact() && (apart || x.plain()));
  };
  if (!rules.preserve_specials || rules.ours || !certain(a) || !certain(b)) return std::nullopt;
  const double x = std::abs(a.AsFloat());
  const double y = std::abs(b.AsFloat());
  const uint64_t nominal = rules.Encode(rules.Number(a) / rules.Number(b));
  if (std::isnan(x) || std::isnan(y)) return Preserved(nominal, rules.width);
  // A denormal may flush, and the reciprocal of a huge divisor is one. Regrouping turns a / a into 1.
  const auto within = [](double number, double low, double high) {
    return number == 0 || std::isinf(number) || (low <= number && number <= high);
  };
  const double least = rules.format.min_normal;
  if (!within(x, least, rules.format.max) || !within(y, least, 1 / least) || (x == y && !apart)) return std::nullopt;
  if (x == 0 || y == 0 || std::isinf(x) || std::isinf(y)) {
    // A later product may still cancel the divisor.
    Value quotient = Preserved(nominal, rules.width);
    if (!apart) quotient.polynomial = (Estimate::Atom({}) * Estimate::Atom({})).polynomial;
    return quotient;
  }
  const bool overflows = !rules.narrowed && x / y > rules.format.max * (1 + rules.Ulps(4));
  return overflows ? std::optional(Overflowed(nominal, rules.width)) : std::nullopt;
}

// The context of a formula that is one product, or one product and one sum, and so has no other form.
FloatContext WithInfinities(const Formula& formula, const FloatContext& context) {
  FloatContext inside = formula.inside();
  inside.keeps_infinities = context.keeps_infinities;
  return inside;
}

}  // namespace

Value FAdd(const FloatContext& context, const Value& a, const Value& b) { return Apply(context, kAdd, a, b); }
Value FSub(const FloatContext& context, const Value& a, const Value& b) { return Apply(context, kAdd, a, Flip(b)); }
Value FMul(const FloatContext& context, const Value& a, const Value& b) { return Apply(context, kMultiply, a, b); }
Value FSum(const FloatContext& context, Values terms) { return Reduce(context, kAdd, terms); }
Value FProduct(const FloatContext& context, Values factors) { return Reduce(context, kMultiply, factors); }

Value FNegate(const FloatContext& context, const Value& a) {
  const Rules rules(context, a.width);
  const uint64_t nominal = rules.Flush(a.bits) ^ SignBit(a.width);
  if (rules.preserve_specials && (IsSpecial(a) || (a.plain() && a.AsFloat() == 0))) return Preserved(nominal, a.width);
  if (rules.IsKeptInfinity(a)) return Value::Exact(nominal, a.width);
  const std::optional<Estimate> x = rules.Read(a);
  return x ? (-*x).ToValue(nominal, a.width) : UnknownFrom(nominal, a.width, a);
}

// Vulkan allows one rounding or two, under NoContraction too.
Value Fma(const FloatContext& context, const Value& a, const Value& b, const Value& c) {
  const Rules rules(context, a.width);
  const uint64_t nominal =
      rules.Flush(FuseFloats(rules.Flush(a.bits), rules.Flush(b.bits), rules.Flush(c.bits), a.width, rules.rounding));
  const Formula formula(context);
  const FloatContext inside = WithInfinities(formula, context);
  const Value product = FMul(inside, formula.Edge(a), formula.Edge(b));
  return formula.Edge(Renominate(FAdd(inside, product, formula.Edge(c)), nominal));
}

Value Reciprocal(const FloatContext& context, const Value& a) {
  const Rules rules = Rules::Approximate(context, a.width);
  const uint64_t nominal = rules.Encode(1 / rules.Number(a));
  if (rules.IsKeptInfinity(a)) return rules.Within(nominal, {});
  const std::optional<Interval> x = rules.Bounds(a);
  if (!x || Mignitude(*x) < rules.format.min_normal || Magnitude(*x) > 1 / rules.format.min_normal) {
    return UnknownFrom(nominal, a.width, a);
  }
  int exponent = 0;
  if (rules.ours && IsPoint(*x) && std::abs(std::frexp(x->low, &exponent)) == 0.5)
    return Value::Exact(nominal, a.width);
  return rules.Near(nominal, {1 / x->high, 1 / x->low}, rules.ours && a.width == 16 ? 1 : 2.5);
}

Value FDiv(const FloatContext& context, const Value& a, const Value& b) {
  const Rules rules(context, a.width);
  if (const std::optional<Value> special = SpecialQuotient(rules, context.no_contraction, a, b)) return *special;
  const Formula formula(context);
  // Division may flush even where products may not.
  FloatContext inside = WithInfinities(formula, context);
  if (!rules.ours) inside.ControlsFor(a.width).preserve_denormals = false;
  inside.ControlsFor(a.width).preserve_specials = false;
  const Value quotient = FMul(inside, formula.Edge(a), Reciprocal(context, b));
  return formula.Edge(Renominate(quotient, rules.Encode(rules.Number(a) / rules.Number(b))));
}

// x * (1 - t) + y * t and x + t * (y - x) have the same terms. The first has the tighter range while t is in [0, 1].
Value FMix(const FloatContext& context, const Value& x, const Value& y, const Value& t) {
  const Formula formula(context);
  const FloatContext& inside = formula.inside();
  const Value weight = formula.Edge(t);
  const Value complement = FSub(inside, Value::Float(1, x.width), weight);
  Value mixed = FAdd(inside, FMul(inside, formula.Edge(x), complement), FMul(inside, formula.Edge(y), weight));
  const Value other =
      FAdd(inside, formula.Edge(x), FMul(inside, weight, FSub(inside, formula.Edge(y), formula.Edge(x))));
  if (mixed.unknown() || other.unknown() || IsSpecial(mixed) || IsSpecial(other)) return Forget(mixed);
  // Where t is 0 or 1 one form may be exact and the other not.
  if (mixed.polynomial.accuracy == 0) mixed = Renominate(other, mixed.bits);
  return formula.Edge(mixed);
}

}  // namespace shrike::oracle

// A comparison is the set of outcomes for which it is true. It is decided if the operands' bounds allow only outcomes
// inside that set, or only outcomes outside it.
#include <cmath>

#include "oracle/value/float.h"
#include "oracle/value/rules.h"

namespace shrike::oracle {
namespace {

constexpr unsigned kLess = 1;
constexpr unsigned kEqual = 2;
constexpr unsigned kGreater = 4;
constexpr unsigned kUnordered = 8;

// As Rules::Bounds, but where they are preserved an infinity or a NaN is its own range.
std::optional<Interval> ExtendedBounds(const Rules& rules, const Value& a) {
  const bool certain = a.exact() || a.kind == Value::Kind::kNan;
  if (rules.IsKeptInfinity(a) || (rules.preserve_specials && certain && !std::isfinite(a.AsFloat()))) {
    return Interval{a.AsFloat(), a.AsFloat()};
  }
  return rules.Bounds(a);
}

// The result of a test on operands of which one may be a NaN or an infinity.
Value OfSpecial(const Rules& rules, bool nominal, const Value& a, const Value& b) {
  Value result = UnknownFrom(nominal, 1, a, b);
  result.poison |= !rules.ours && !rules.preserve_specials;
  return result;
}

unsigned Outcomes(Interval x, Interval y) {
  if (std::isnan(x.low) || std::isnan(y.low)) return kUnordered;
  return (x.low < y.high ? kLess : 0) | (x.low <= y.high && y.low <= x.high ? kEqual : 0) |
         (x.high > y.low ? kGreater : 0);
}

Value Compare(const FloatContext& context, unsigned truths, const Value& a, const Value& b) {
  const Rules rules(context, a.width);
  const double left = rules.Number(a);
  const double right = rules.Number(b);
  const bool nominal = (Outcomes({left, left}, {right, right}) & truths) != 0;
  const std::optional<Interval> x = ExtendedBounds(rules, a);
  const std::optional<Interval> y = ExtendedBounds(rules, b);
  if (!x || !y) return OfSpecial(rules, nominal, a, b);
  if ((Outcomes(*x, *y) & (nominal ? ~truths : truths)) == 0) return Value::Bool(nominal);
  return UnknownFrom(nominal, 1, a, b);
}

Value Classify(const FloatContext& context, bool nominal, const Value& a) {
  const Rules rules(context, a.width);
  return ExtendedBounds(rules, a) ? Value::Bool(nominal) : OfSpecial(rules, nominal, a, a);
}

}  // namespace

Value FOrdEqual(const FloatContext& context, const Value& a, const Value& b) { return Compare(context, kEqual, a, b); }

Value FOrdNotEqual(const FloatContext& context, const Value& a, const Value& b) {
  return Compare(context, kLess | kGreater, a, b);
}

Value FOrdLessThan(const FloatContext& context, const Value& a, const Value& b) {
  return Compare(context, kLess, a, b);
}

Value FOrdLessThanEqual(const FloatContext& context, const Value& a, const Value& b) {
  return Compare(context, kLess | kEqual, a, b);
}

Value FOrdGreaterThan(const FloatContext& context, const Value& a, const Value& b) {
  return Compare(context, kGreater, a, b);
}

Value FOrdGreaterThanEqual(const FloatContext& context, const Value& a, const Value& b) {
  return Compare(context, kGreater | kEqual, a, b);
}

Value FUnordEqual(const FloatContext& context, const Value& a, const Value& b) {
  return Compare(context, kEqual | kUnordered, a, b);
}

Value FUnordNotEqual(const FloatContext& context, const Value& a, const Value& b) {
  return Compare(context, kLess | kGreater | kUnordered, a, b);
}

Value FUnordLessThan(const FloatContext& context, const Value& a, const Value& b) {
  return Compare(context, kLess | kUnordered, a, b);
}

Value FUnordLessThanEqual(const FloatContext& context, const Value& a, const Value& b) {
  return Compare(context, kLess | kEqual | kUnordered, a, b);
}

Value FUnordGreaterThan(const FloatContext& context, const Value& a, const Value& b) {
  return Compare(context, kGreater | kUnordered, a, b);
}

Value FUnordGreaterThanEqual(const FloatContext& context, const Value& a, const Value& b) {
  return Compare(context, kGreater | kEqual | kUnordered, a, b);
}

Value IsNan(const FloatContext& context, const Value& a) { return Classify(context, std::isnan(a.AsFloat()), a); }
Value IsInf(const FloatContext& context, const Value& a) { return Classify(context, std::isinf(a.AsFloat()), a); }

}  // namespace shrike::oracle

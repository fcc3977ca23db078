#include "oracle/value/rules.h"

#include "oracle/value/detour.h"

namespace shrike::oracle {
namespace {

// mediump: half precision, and magnitudes up to 2^14.
constexpr FloatFormat kRelaxedFormat = {11, -14, 0x1p-14, 0x1p-24, 0x1p14};

}  // namespace

Rules::Rules(const FloatContext& context, unsigned value_width)
    : width(value_width), ours(context.precision == Precision::kOurs) {
  const FloatControls& controls = context.ControlsFor(width);
  const bool relaxed = context.relaxed && !ours && width == 32;
  narrowed = relaxed || (!ours && width == 64);
  least_width = narrowed ? width / 2 : width;
  format = relaxed ? kRelaxedFormat : FormatOfWidth(least_width);
  rounding = controls.rounding.value_or(Rounding::kNearestEven);
  rounding_known = !narrowed && (ours || controls.rounding);
  must_flush = controls.flush_denormals;
  may_flush = must_flush || narrowed || !(controls.preserve_denormals || (ours && width == 16));
  preserve_specials = controls.preserve_specials && !relaxed;
  keeps_infinities = (context.keeps_infinities || (preserve_specials && !ours)) && !relaxed;
}

Rules Rules::Approximate(const FloatContext& context, unsigned width) {
  Rules rules(context, width);
  rules.may_flush = true;
  if (width == 64) rules.format = FormatOfWidth(32);
  return rules;
}

Interval Rules::WithFlush(Interval range) const {
  if (!may_flush) return range;
  if (range.low > 0 && range.low < format.min_normal) range.low = 0;
  if (range.high < 0 && range.high > -format.min_normal) range.high = 0;
  return range;
}

std::optional<Interval> Rules::Bounds(const Value& operand) const {
  Interval bounds = operand.FloatBounds();
  if (!(Magnitude(bounds) <= format.max)) return std::nullopt;
  if (narrowed) {
    bounds = {RoundTo(bounds.low, least_width, Rounding::kDown), RoundTo(bounds.high, least_width, Rounding::kUp)};
  }
  return WithFlush(bounds);
}

std::optional<Estimate> Rules::Read(const Value& operand) const {
  if (operand.latent_terms != 0) return Read(AsFloatOperand(operand));
  if (operand.polynomial.accuracy != 0 && !narrowed) return Estimate{operand.range, operand.polynomial};
  const std::optional<Interval> bounds = Bounds(operand);
  if (!bounds) return std::nullopt;
  if (operand.polynomial.terms == 0) return Estimate::Atom(*bounds);
  const Estimate estimate = {operand.range, operand.polynomial};
  return *bounds == estimate.range ? estimate : Either(estimate, estimate, *bounds);
}

Value Rules::Within(uint64_t nominal, Interval range) const {
  if (!(-range.low <= format.max && range.high <= format.max)) return Value::Unknown(nominal, width);
  return Value::BoundedFloat(nominal, width, WithFlush(range));
}

Value Rules::Near(uint64_t nominal, Interval range, double ulps) const {
  // The margin covers the error of the host's functions. An error never changes the sign.
  Interval near = WidenRelative(range, Ulps(ulps) + 0x1p-48);
  const double least_error = ulps * format.min_denormal;
  near.low = range.low >= 0 ? std::max(near.low - least_error, 0.0) : near.low - least_error;
  near.high = range.high < 0 ? std::min(near.high + least_error, 0.0) : near.high + least_error;
  return Within(nominal, near);
}

Value Rules::Regroupable(uint64_t nominal, Estimate estimate, bool single_operation) const {
  Polynomial& polynomial = estimate.polynomial;
  // The factor of two leaves room for a sum that factoring makes: b + c, from a * b + a * c.
  const double largest = single_operation ? Magnitude(estimate.range) : 2 * polynomial.reach;
  if (!(largest <= format.max)) return Value::Unknown(nominal, width);
  const int least_exponent = format.min_exponent - (may_flush ? 0 : format.precision - 1);
  if (estimate.NeverRounds(format, least_exponent, single_operation)) return estimate.ToValue(nominal, width);

  // At 64 bits, `range` has itself been rounded as often as the result.
  const bool nearest = rounding_known && rounding == Rounding::kNearestEven;
  const int accuracy = format.precision - (nearest ? 0 : 1) - (width == 64 ? 1 : 0);
  if (polynomial.accuracy == 0 || accuracy < polynomial.accuracy) polynomial.accuracy = accuracy;
  polynomial.flushes = polynomial.flushes || may_flush;
  if (!(Magnitude(estimate.Bounds()) <= format.max)) return Value::Unknown(nominal, width);
  return estimate.ToValue(nominal, width);
}

Value Settle(const Value& value) {
  if (!value.from_arithmetic()) return value;
  if (value.exact()) return Value::Exact(value.bits, value.width);
  return Value::BoundedFloat(value.bits, value.width, value.FloatBounds());
}

Value WithNominal(const Value& value, uint64_t nominal) {
  if (value.spreads()) return UnknownFrom(nominal, value.width, value);
  return Value::BoundedFloat(nominal, value.width, value.FloatBounds());
}

Value Centre(const FloatContext& context, const Value& value) {
  if (context.precision == Precision::kOurs || value.kind != Value::Kind::kFloatRange) return value;
  const Interval bounds = value.FloatBounds();
  const double centre = value.AsFloat();
  return Value::BoundedFloat(value.bits, value.width,
                             Join(bounds, {2 * centre - bounds.high, 2 * centre - bounds.low}));
}

Value Renominate(Value value, uint64_t nominal) {
  if (!value.Admits(nominal)) return WithNominal(value, nominal);
  value.bits = nominal;
  return value;
}

}  // namespace shrike::oracle

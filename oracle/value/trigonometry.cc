// Sine and cosine have an absolute error, and the arctangent a relative one. The rest inherit from their formulas.
#include <cmath>
#include <numbers>

#include "oracle/value/float.h"
#include "oracle/value/rules.h"

namespace shrike::oracle {
namespace {

using Function = double (*)(double);
constexpr double kPi = std::numbers::pi;

// The range over `x` of a wave whose crests lie at `crest` and every whole turn from it.
Interval WaveRange(Function wave, double crest, Interval x) {
  if (Magnitude(x) > 0x1p30) return {-1, 1};
  const auto reaches = [&](double phase) {
    return std::floor((x.high - phase) / (2 * kPi)) >= std::ceil((x.low - phase) / (2 * kPi));
  };
  const auto [low, high] = std::minmax({wave(x.low), wave(x.high)});
  return {reaches(crest + kPi) ? -1 : low, reaches(crest) ? 1 : high};
}

// Ours grows with the magnitude of the operand's terms, which the scaling by 1 / (2 pi) may be regrouped with.
std::optional<double> WaveError(const Rules& rules, const Estimate& x) {
  const bool half = rules.format.precision < 24;
  if (rules.ours) return (half ? 0x1p-8 : 0x1p-20) + x.polynomial.magnitude * rules.Ulps(2);
  if (Magnitude(x.Bounds()) > kPi) return std::nullopt;
  return half ? 0x1p-7 : 0x1p-11;
}

Value Wave(const FloatContext& context, const Value& x, Function wave, double crest) {
  const Rules rules = Rules::Approximate(context, x.width);
  const uint64_t nominal = rules.Encode(wave(rules.Number(x)));
  const std::optional<Estimate> estimate = rules.Read(x);
  const std::optional<double> error = estimate ? WaveError(rules, *estimate) : std::nullopt;
  if (!error) return UnknownFrom(nominal, x.width, x);
  const Interval range = Widen(WaveRange(wave, crest, estimate->Bounds()), *error);
  const double limit = rules.ours ? 1 + rules.Ulps(8) : 2;
  return rules.Within(nominal, {std::max(range.low, -limit), std::min(range.high, limit)});
}

// The constant may be rounded either way.
Value Scale(const FloatContext& context, const Value& x, double factor) {
  const Interval constant = {RoundTo(factor, x.width, Rounding::kDown), RoundTo(factor, x.width, Rounding::kUp)};
  return FMul(context, x, Value::BoundedFloat(EncodeFloat(factor, x.width), x.width, constant));
}

// The bounds of `formula` around the true result.
Value Around(const FloatContext& context, const Value& formula, double result) {
  return Centre(context, WithNominal(formula, EncodeFloat(result, formula.width)));
}

// sqrt(1 - x * x)
Value OtherLeg(const FloatContext& context, const Value& operand) {
  const FloatContext inside = Formula(context).inside();
  const Value x = Settle(operand);
  return Sqrt(inside, FSub(inside, Value::Float(1, x.width), FMul(inside, x, x)));
}

}  // namespace

Value Radians(const FloatContext& context, const Value& degrees) { return Scale(context, degrees, kPi / 180); }
Value Degrees(const FloatContext& context, const Value& radians) { return Scale(context, radians, 180 / kPi); }
Value Sin(const FloatContext& context, const Value& x) { return Wave(context, x, ::sin, kPi / 2); }
Value Cos(const FloatContext& context, const Value& x) { return Wave(context, x, ::cos, 0); }

Value Tan(const FloatContext& context, const Value& x) {
  return Around(context, FDiv(context, Sin(context, x), Cos(context, x)), std::tan(x.AsFloat()));
}

Value Asin(const FloatContext& context, const Value& x) {
  return Around(context, Atan2(context, x, OtherLeg(context, x)), std::asin(x.AsFloat()));
}

Value Acos(const FloatContext& context, const Value& x) {
  return Around(context, Atan2(context, OtherLeg(context, x), x), std::acos(x.AsFloat()));
}

Value Atan(const FloatContext& context, const Value& x) { return Atan2(context, x, Value::Float(1, x.width)); }

Value Atan2(const FloatContext& context, const Value& y, const Value& x) {
  const Rules rules = Rules::Approximate(context, y.width);
  const uint64_t nominal = rules.Encode(std::atan2(rules.Number(y), rules.Number(x)));
  const std::optional<Interval> rise = rules.Bounds(y);
  const std::optional<Interval> run = rules.Bounds(x);
  if (!rise || !run || (rise->Contains(0) && run->Contains(0))) return UnknownFrom(nominal, y.width, y, x);
  const auto [low, high] = std::minmax({std::atan2(rise->low, run->low), std::atan2(rise->low, run->high),
                                        std::atan2(rise->high, run->low), std::atan2(rise->high, run->high)});
  const bool on_cut = rise->Contains(0) && run->low < 0;
  return rules.Near(nominal, on_cut ? Interval{-kPi, kPi} : Interval{low, high},
                    rules.format.precision < 24 ? 5 : 4096);
}

}  // namespace shrike::oracle

#include "oracle/value/value.h"

#include <fmt/format.h>

#include <cmath>

#include "oracle/value/detour.h"
#include "oracle/value/estimate.h"

namespace shrike::oracle {
namespace {

using Kind = Value::Kind;

// Integer ranges are held in doubles.
constexpr int64_t kMaxIntegerBound = int64_t{1} << 52;

bool IsNan(const Value& value) {
  return value.width >= 16 && (value.kind == Kind::kNan || (value.exact() && std::isnan(value.AsFloat())));
}

Value FloatHull(const Value& taken, const Value& other) {
  if (IsNan(taken) && IsNan(other)) return {.bits = taken.bits, .width = taken.width, .kind = Kind::kNan};
  const Interval bounds = Join(taken.FloatBounds(), other.FloatBounds());
  if (!std::isfinite(Magnitude(bounds))) return Forget(taken);
  Estimate either = Either(Estimate::Of(AsFloatOperand(taken)), Estimate::Of(AsFloatOperand(other)), bounds);
  either.polynomial.signs |= taken.polynomial.signs | other.polynomial.signs;
  return either.ToValue(taken.bits, taken.width);
}

Value IntegerHull(const Value& taken, const Value& other) {
  const Interval bounds = Join(taken.IntegerBounds(), other.IntegerBounds());
  if (Magnitude(bounds) > kMaxIntegerBound) return Forget(taken);
  return Value::BoundedInteger(taken.bits, taken.width, static_cast<int64_t>(bounds.low),
                               static_cast<int64_t>(bounds.high));
}

}  // namespace

Value Value::BoundedFloat(uint64_t nominal, unsigned width, Interval bounds) {
  const double number = DecodeFloat(nominal, width);
  if (!std::isfinite(number) || !std::isfinite(bounds.low) || !std::isfinite(bounds.high)) {
    return Unknown(nominal, width);
  }
  Value value = Exact(nominal, width);
  bounds = Join(bounds, {number, number});
  if (IsPoint(bounds) && number != 0) return value;
  value.kind = Kind::kFloatRange;
  value.range = bounds;
  return value;
}

Value Value::BoundedInteger(uint64_t nominal, unsigned width, int64_t low, int64_t high) {
  Value value = Exact(nominal, width);
  low = std::min(low, value.AsSigned());
  high = std::max(high, value.AsSigned());
  if (low == high) return value;
  const int64_t limit = width > 52 ? kMaxIntegerBound : static_cast<int64_t>(SignBit(width));
  if (low < -limit || high >= limit || (low == -limit && high == limit - 1)) return Unknown(nominal, width);
  value.kind = Kind::kIntegerRange;
  value.range = {static_cast<double>(low), static_cast<double>(high)};
  return value;
}

Interval Value::FloatBounds() const {
  if (kind == Kind::kFloatRange) return Estimate{range, polynomial}.Bounds();
  if (exact() && width >= 16) {
    const double number = AsFloat();
    if (std::isfinite(number)) return {number, number};
  }
  return {-HUGE_VAL, HUGE_VAL};
}

Interval Value::IntegerBounds() const {
  if (kind == Kind::kIntegerRange) return range;
  if (exact()) return {static_cast<double>(AsSigned()), static_cast<double>(AsSigned())};
  const auto limit = static_cast<double>(SignBit(width));
  return {-limit, limit - 1};
}

bool Value::Admits(uint64_t actual) const {
  switch (kind) {
    case Kind::kExact:
      return (actual & WidthMask(width)) == bits;
    case Kind::kFloatRange:
      return FloatBounds().Contains(DecodeFloat(actual, width)) && !(flushed && FlushDenormal(actual, width) != actual);
    case Kind::kIntegerRange:
      return range.Contains(static_cast<double>(SignExtend(actual, width)));
    case Kind::kNan:
      return std::isnan(DecodeFloat(actual, width));
    case Kind::kOverflow:
      return std::copysign(1.0, AsFloat()) * DecodeFloat(actual, width) >= FormatOfWidth(width).max;
    case Kind::kUnknown:
      break;
  }
  return true;
}

bool Value::UsefullyBounded() const {
  if (kind != Kind::kFloatRange && kind != Kind::kIntegerRange) return !unknown();
  const Interval bounds = kind == Kind::kFloatRange ? FloatBounds() : range;
  const double spread = bounds.high - bounds.low;
  return spread <= 0x1p-9 || spread < 0x1p-8 * Mignitude(bounds);
}

std::string Value::Describe() const {
  const int digits = width == 64 ? 17 : 9;
  switch (kind) {
    case Kind::kExact: {
      // Values carry no type. A normal float of moderate size is seldom meant as an integer.
      const double number = width >= 32 ? std::abs(AsFloat()) : 0;
      if (number > 1e-20 && number < 1e20) return fmt::format("{:#x} ({:.{}g})", bits, AsFloat(), digits);
      return fmt::format("{:#x} ({})", bits, width == 1 ? static_cast<int64_t>(bits) : AsSigned());
    }
    case Kind::kFloatRange:
      return fmt::format("[{0:.{2}g}, {1:.{2}g}]{3}", FloatBounds().low, FloatBounds().high, digits,
                         flushed ? " with denormals flushed" : "");
    case Kind::kIntegerRange:
      return fmt::format("an integer in [{:.0f}, {:.0f}]", range.low, range.high);
    case Kind::kNan:
      return "any NaN";
    case Kind::kOverflow:
      return AsFloat() > 0 ? "infinity or the largest float" : "minus infinity or the lowest float";
    case Kind::kUnknown:
      break;
  }
  return undefined ? "undefined" : "unknown";
}

Value Hull(const Value& taken, const Value& other, Reading reading) {
  if (taken.unknown() || other.unknown()) return UnknownFrom(taken.bits, taken.width, taken, other);
  if (taken.plain() && other.plain() && taken.bits == other.bits) return taken;
  if (reading == Reading::kBits) {
    for (const Value* side : {&taken, &other}) {
      if (side->kind == Kind::kIntegerRange) reading = Reading::kInteger;
      if (side->kind != Kind::kIntegerRange && !side->plain()) reading = Reading::kFloat;
    }
  }
  if (reading == Reading::kBits || taken.width == 1) return Forget(taken);
  return reading == Reading::kFloat ? FloatHull(taken, other) : IntegerHull(taken, other);
}

Value Select(const Value& condition, const Value& if_true, const Value& if_false, Reading reading) {
  const Value& taken = condition.bits != 0 ? if_true : if_false;
  if (condition.exact()) return taken;
  if (condition.spreads()) return UnknownFrom(taken.bits, taken.width, condition, if_true, if_false);
  return Hull(taken, condition.bits != 0 ? if_false : if_true, reading);
}

void Bitcast(Values from, unsigned to_width, std::span<Value> to) {
  const unsigned from_width = from.front().width;
  for (size_t index = 0; index < to.size(); ++index) {
    const size_t first_bit = index * to_width;
    if (from_width == to_width) {
      to[index] = from[index];
      continue;
    }
    Value result = Value::Exact(0, to_width);
    for (unsigned done = 0; done < to_width; done += from_width) {
      const Value& part = from[(first_bit + done) / from_width];
      result.bits |= (part.bits >> (first_bit % from_width) << done) & WidthMask(to_width);
      if (!part.exact()) result = UnknownFrom(result.bits, to_width, result, part);
    }
    FollowBits(result, from.subspan(first_bit / from_width, std::max(to_width / from_width, 1U)));
    to[index] = result;
  }
}

}  // namespace shrike::oracle

// Conversions are monotonic, so their bounds are those of the operand's ends.
#include "oracle/value/conversion.h"

#include <array>
#include <cmath>

#include "oracle/value/detour.h"
#include "oracle/value/float.h"
#include "oracle/value/integer.h"
#include "oracle/value/rules.h"

namespace shrike::oracle {
namespace {

Rules ResultRules(const FloatContext& context, unsigned width) {
  Rules rules(context, width);
  if (context.conversion_rounding && !rules.narrowed) {
    rules.rounding = *context.conversion_rounding;
    rules.rounding_known = true;
  }
  return rules;
}

Value Rounded(const Rules& rules, uint64_t nominal, Interval range) {
  const unsigned width = rules.least_width;
  range = rules.WithFlush(range);
  return rules.Within(nominal,
                      {RoundTo(range.low, width, rules.lowest()), RoundTo(range.high, width, rules.highest())});
}

Value FromInteger(const FloatContext& context, const Value& x, bool is_signed, unsigned width) {
  const Rules rules = ResultRules(context, width);
  const bool negative = is_signed && x.AsSigned() < 0;
  const auto convert = [&](Rounding rounding) {
    return IntegerToFloat(negative ? -static_cast<uint64_t>(x.AsSigned()) : x.bits, negative, width, rounding);
  };
  const uint64_t nominal = convert(rules.rounding);
  if (x.exact()) {
    return Rounded(rules, nominal,
                   {DecodeFloat(convert(rules.lowest()), width), DecodeFloat(convert(rules.highest()), width)});
  }
  if (x.spreads()) return UnknownFrom(nominal, width, x);
  const Interval bounds = x.IntegerBounds();
  return Rounded(rules, nominal, is_signed || bounds.low >= 0 ? bounds : Interval{0, PowerOfTwo(x.width)});
}

Value ToInteger(const FloatContext& context, const Value& x, bool is_signed, unsigned width) {
  const double least = is_signed ? -PowerOfTwo(width - 1) : 0;
  const double limit = PowerOfTwo(is_signed ? width - 1 : width);
  const auto convert = [&](double number) -> uint64_t {
    if (std::isnan(number)) return 0;
    if (number >= limit) return WidthMask(is_signed ? width - 1 : width);
    return number < 0 ? static_cast<int64_t>(std::max(number, least)) : static_cast<uint64_t>(number);
  };
  const uint64_t nominal = convert(x.AsFloat());
  const std::optional<Interval> bounds = Rules(context, x.width).Bounds(x);
  if (!bounds || std::trunc(bounds->low) < least || bounds->high >= limit) return Value::Undefined(nominal, width);
  const int64_t low = SignExtend(convert(bounds->low), width);
  const int64_t high = SignExtend(convert(bounds->high), width);
  return low <= high ? Value::BoundedInteger(nominal, width, low, high) : Value::Unknown(nominal, width);
}

double QuantizeNumber(double number, Rounding rounding) {
  return DecodeFloat(FlushDenormal(EncodeFloat(number, 16, rounding), 16), 16);
}

// The halves inside a packed word follow either width's flushing mode, and no rounding mode.
FloatContext PackedHalfContext(const FloatContext& context) {
  FloatContext packed = context;
  packed.ControlsFor(16).flush_denormals |= context.ControlsFor(32).flush_denormals;
  packed.ControlsFor(16).rounding.reset();
  return packed;
}

Value Steps(Packing packing, unsigned field_width) {
  return Value::Float(static_cast<double>(WidthMask(packing == Packing::kSnorm ? field_width - 1 : field_width)), 32);
}

Value PackField(const FloatContext& context, Packing packing, const Value& x, unsigned width) {
  if (packing == Packing::kHalf) {
    FloatContext packed = PackedHalfContext(context);
    const Value half = FConvert(packed, x, 16);
    packed.ControlsFor(16).rounding = context.ControlsFor(16).rounding;
    return Hull(half, FConvert(packed, x, 16), Reading::kFloat);
  }
  const FloatContext inside = Formula(context).inside();
  const Value clamped = FClamp(inside, x, Value::Float(packing == Packing::kSnorm ? -1 : 0, 32), Value::Float(1, 32));
  return UConvert(ConvertFToS(inside, Round(inside, FMul(inside, clamped, Steps(packing, width))), 32), width);
}

Value UnpackField(const FloatContext& context, Packing packing, const Value& field) {
  if (packing == Packing::kHalf) return FConvert(PackedHalfContext(context), field, 32);
  const Value steps = Steps(packing, field.width);
  if (packing == Packing::kUnorm) return FDiv(context, ConvertUToF(context, field, 32), steps);
  return FMax(context, FDiv(context, ConvertSToF(context, field, 32), steps), Value::Float(-1, 32));
}

}  // namespace

Value FConvert(const FloatContext& context, const Value& x, unsigned width) {
  const Rules from(context, x.width);
  const Rules to = ResultRules(context, width);
  const uint64_t nominal = to.Flush(EncodeFloat(from.Number(x), width, to.rounding));
  const bool preserved = from.preserve_specials && to.preserve_specials;
  if (preserved && std::isnan(x.AsFloat()) && (x.exact() || x.kind == Value::Kind::kNan)) {
    return {.bits = nominal, .width = static_cast<uint8_t>(width), .kind = Value::Kind::kNan};
  }
  if (context.keeps_infinities && from.IsKeptInfinity(x) && to.keeps_infinities) return Value::Exact(nominal, width);
  if (x.exact() && ((preserved && std::isinf(x.AsFloat())) || ((preserved || to.ours) && x.AsFloat() == 0))) {
    return Value::Exact(nominal, width);
  }
  const std::optional<Interval> bounds = from.Bounds(x);
  return bounds ? FollowNumber(Rounded(to, nominal, *bounds), x) : UnknownFrom(nominal, width, x);
}

Value ConvertSToF(const FloatContext& context, const Value& x, unsigned width) {
  return FromInteger(context, x, true, width);
}

Value ConvertUToF(const FloatContext& context, const Value& x, unsigned width) {
  return FromInteger(context, x, false, width);
}

Value ConvertFToS(const FloatContext& context, const Value& x, unsigned width) {
  return ToInteger(context, x, true, width);
}

Value ConvertFToU(const FloatContext& context, const Value& x, unsigned width) {
  return ToInteger(context, x, false, width);
}

// SPIR-V leaves the direction of rounding open, whatever the execution mode.
Value QuantizeToF16(const FloatContext& context, const Value& x) {
  const Rules rules(context, x.width);
  const uint64_t nominal = EncodeFloat(QuantizeNumber(x.AsFloat(), Rounding::kNearestEven), x.width);
  const std::optional<Interval> bounds = rules.Bounds(x);
  if (!bounds) return UnknownFrom(nominal, x.width, x);
  return rules.Within(nominal,
                      {QuantizeNumber(bounds->low, Rounding::kDown), QuantizeNumber(bounds->high, Rounding::kUp)});
}

Value Pack(const FloatContext& context, Packing packing, Values components) {
  std::array<Value, 4> fields;
  for (size_t index = 0; index < components.size(); ++index) {
    fields[index] = PackField(context, packing, components[index], 32 / components.size());
  }
  Value word;
  Bitcast(Values(fields).first(components.size()), 32, {&word, 1});
  return word;
}

void Unpack(const FloatContext& context, Packing packing, const Value& word, std::span<Value> components) {
  Bitcast({&word, 1}, 32 / components.size(), components);
  for (Value& component : components) component = UnpackField(context, packing, component);
}

}  // namespace shrike::oracle

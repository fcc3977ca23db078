#include "oracle/value/detour.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "oracle/value/estimate.h"

namespace shrike::oracle {
namespace {

// Makes `result` regroupable as `origin` was, within the bounds that it has.
void Adopt(Value& result, const Estimate& origin) {
  result.range = result.FloatBounds();
  result.polynomial = Either(origin, origin, result.range).polynomial;
  result.polynomial.signs |= origin.polynomial.signs;
}

// The polynomial that an exact value has or carries, with the magnitudes of the floats that it came with. Its magnitude
// and reach are multiples of the float's own, so that a small float loses nothing by being packed with a large one.
Estimate OriginOf(const Value& value) {
  Estimate origin = {{Mignitude(value.range), Magnitude(value.range)}, value.polynomial};
  if (value.latent_terms != 0) {
    origin.polynomial.terms = value.latent_terms;
  } else {
    origin.polynomial.magnitude /= origin.range.high;
    origin.polynomial.reach /= std::max(origin.range.high, 1.0);
  }
  return origin;
}

}  // namespace

Value AsFloatOperand(const Value& value) {
  if (value.latent_terms == 0) return value;
  Value number = Value::Exact(value.bits, value.width);
  Estimate origin = OriginOf(value);
  const double size = std::abs(value.AsFloat());
  if (!origin.range.Contains(size)) return number;
  // The margin covers the rounding of the quotients.
  origin.polynomial.magnitude *= size * (1 + 0x1p-50);
  origin.polynomial.reach *= std::max(size, 1.0) * (1 + 0x1p-50);
  // The bits may have changed the sign, and with it those of the terms.
  origin.polynomial.signs = Estimate::Atom({-1, 1}).polynomial.signs;
  Adopt(number, origin);
  return number;
}

Value FollowNumber(Value result, const Value& source) {
  if (!source.from_arithmetic() || result.AsFloat() != source.AsFloat()) return result;
  const Value operand = AsFloatOperand(source);
  if (operand.polynomial.terms == 0) return result;
  if (!std::isfinite(Magnitude(result.FloatBounds()))) return result;
  // Arithmetic that was wide from the start may not be moved into a narrower format.
  if (result.width < operand.width && !operand.polynomial.widened) return result;
  Adopt(result, Estimate::Of(operand));
  if (result.width > operand.width) result.polynomial.widened = true;
  return result;
}

void FollowBits(Value& result, Values operands) {
  if (!result.exact() || result.width == 1) return;
  std::optional<Estimate> origin;
  for (const Value& operand : operands) {
    if (!operand.exact() || !operand.from_arithmetic() || operand.range.Contains(0)) continue;
    const Estimate next = OriginOf(operand);
    origin = origin ? Estimate{Join(origin->range, next.range), Either(*origin, next, {}).polynomial} : next;
  }
  if (!origin) return;
  result = Value::Exact(result.bits, result.width);
  result.range = origin->range;
  result.polynomial = origin->polynomial;
  result.latent_terms = std::exchange(result.polynomial.terms, 0);
}

}  // namespace shrike::oracle

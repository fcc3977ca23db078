#include "oracle/value/detour.h"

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

// The polynomial that an exact value has or carries, with the magnitudes of the floats that it came with.
Estimate OriginOf(const Value& value) {
  Estimate origin = {{Mignitude(value.range), Magnitude(value.range)}, value.polynomial};
  if (value.latent_terms != 0) origin.polynomial.terms = value.latent_terms;
  return origin;
}

}  // namespace

Value FollowNumber(Value result, const Value& operand) {
  if (operand.polynomial.terms == 0 || result.AsFloat() != operand.AsFloat()) return result;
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
  if (result.width >= 16 && origin->range.Contains(std::abs(result.AsFloat()))) {
    // The bits may have changed the sign, and with it those of the terms.
    origin->polynomial.signs = Estimate::Atom({-1, 1}).polynomial.signs;
    return Adopt(result, *origin);
  }
  result.range = origin->range;
  result.polynomial = origin->polynomial;
  result.latent_terms = std::exchange(result.polynomial.terms, 0);
}

}  // namespace shrike::oracle

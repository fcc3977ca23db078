// What a context allows at one width: how operands may be read, and results written. Private to oracle/value.
#pragma once

#include <cmath>
#include <optional>

#include "oracle/value/context.h"
#include "oracle/value/estimate.h"
#include "oracle/value/value.h"

namespace shrike::oracle {

struct Rules {
  Rules(const FloatContext& context, unsigned value_width);
  // For an operation that is not correctly rounded: it may flush, and is held to single precision at most.
  static Rules Approximate(const FloatContext& context, unsigned width);

  // The operand that the nominal run sees, and the bits that it gives.
  uint64_t Flush(uint64_t bits) const { return must_flush ? FlushDenormal(bits, width) : bits; }
  double Number(const Value& operand) const { return DecodeFloat(Flush(operand.bits), width); }
  uint64_t Encode(double result) const { return Flush(EncodeFloat(result, width)); }

  // What the operation may see of an operand. Absent if that may be other than finite.
  std::optional<Estimate> Read(const Value& operand) const;
  std::optional<Interval> Bounds(const Value& operand) const;

  // Whether the operand is an infinity that the operation must treat as one.
  bool IsKeptInfinity(const Value& operand) const {
    return keeps_infinities && operand.exact() && std::isinf(operand.AsFloat());
  }

  // At least `count` units in the last place, as a relative error.
  double Ulps(double count) const { return count * PowerOfTwo(1 - format.precision); }
  // With zero, if the range holds a denormal that may flush.
  Interval WithFlush(Interval range) const;

  // A result within `range`, which needs no more rounding.
  Value Within(uint64_t nominal, Interval range) const;
  // A result within `ulps` of `range`.
  Value Near(uint64_t nominal, Interval range, double ulps) const;
  // The result of sums and products, which a compiler may regroup with those that use it.
  Value Regroupable(uint64_t nominal, Estimate estimate, bool single_operation) const;

  // The roundings that give the least and the greatest result of a correctly rounded operation.
  Rounding lowest() const { return rounding_known ? rounding : Rounding::kDown; }
  Rounding highest() const { return rounding_known ? rounding : Rounding::kUp; }

  unsigned width;
  // The coarsest format that the operation may use, and that format's width.
  unsigned least_width;
  FloatFormat format;
  Rounding rounding;
  bool ours;
  // Whether operands and result may be cut to a narrower format: under RelaxedPrecision, and for doubles.
  bool narrowed;
  bool rounding_known;
  bool may_flush;
  bool must_flush;
  bool preserve_specials;
  bool keeps_infinities;
};

// The value as an atom: a compiler cannot regroup what made it with what uses it.
Value Settle(const Value& value);
// The bounds of `value`, settled and widened to hold a better nominal result.
Value WithNominal(const Value& value, uint64_t nominal);
// The same, but if the bounds hold `nominal` already, later arithmetic may still regroup the value.
Value Renominate(Value value, uint64_t nominal);

// Vulkan lets an instruction that inherits a formula's precision be as far from the true result, on either side, as
// the formula can be on one. `value` holds the formula's bounds around the true result.
Value Centre(const FloatContext& context, const Value& value);

// An instruction that stands for a formula. The formula may be regrouped inside even under NoContraction, which then
// only keeps it apart from its operands and its users. Equivalent formulas differ on infinities, so none is kept.
class Formula {
 public:
  explicit Formula(const FloatContext& context) : inside_(context), apart_(context.no_contraction) {
    inside_.no_contraction = false;
    inside_.keeps_infinities = false;
  }

  const FloatContext& inside() const { return inside_; }
  // Apply to each operand and to the result.
  Value Edge(const Value& value) const { return apart_ ? Settle(value) : value; }

 private:
  FloatContext inside_;
  bool apart_;
};

}  // namespace shrike::oracle

// The algebra behind float bounds; private to oracle/value.
//
// An Estimate is a float expression seen as a sum of products of atoms, an atom being anything that a compiler cannot
// regroup: an input, a square root, a NoContraction result. `range` holds the expression's value in real arithmetic.
// However a compiler orders, distributes or fuses it, each term passes through at most n roundings of relative size u,
// so the result is within about n * u * (the sum of the terms' magnitudes) of that value (Higham, "Accuracy and
// Stability of Numerical Algorithms", chapter 3). If all terms are multiples of one power of two and that sum fits the
// significand, no order rounds at all.
#pragma once

#include "oracle/value/intervals.h"
#include "oracle/value/value.h"

namespace shrike::oracle {

struct Estimate {
  Interval range;
  Polynomial polynomial;

  // Any one float within `range`.
  static Estimate Atom(Interval range);
  // For a value whose FloatBounds() are finite.
  static Estimate Of(const Value& value);

  bool atomic() const { return polynomial.roundings == 0; }
  // `range`, widened by the roundings.
  Interval Bounds() const;
  // Whether no order of evaluation rounds in `format`, where the least step that survives is `least_exponent`.
  bool NeverRounds(const FloatFormat& format, int least_exponent, bool single_operation) const;
  Value ToValue(uint64_t nominal, unsigned width) const;
};

Estimate operator+(const Estimate& a, const Estimate& b);
Estimate operator*(const Estimate& a, const Estimate& b);
Estimate operator-(const Estimate& a);

// One of `a` and `b`, known to lie within `bounds`. A compiler may move later arithmetic into either.
Estimate Either(const Estimate& a, const Estimate& b, Interval bounds);

}  // namespace shrike::oracle

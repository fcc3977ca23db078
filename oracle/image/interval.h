// Interval arithmetic for following the sampler's own steps. Rounding is monotonic, so an expression evaluated here in
// the sampler's order bounds the sampler's rounded result without widening.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "oracle/value/intervals.h"
#include "oracle/value/value.h"

namespace shrike::oracle::interval {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr Interval kEmpty = {kInfinity, -kInfinity};
inline constexpr Interval kEverything = {-kInfinity, kInfinity};

inline bool IsFinite(Interval a) { return std::isfinite(a.low) && std::isfinite(a.high); }

inline Interval Between(double a, double b) { return {std::min(a, b), std::max(a, b)}; }

inline Interval Add(Interval a, Interval b) { return {a.low + b.low, a.high + b.high}; }
inline Interval Subtract(Interval a, Interval b) { return {a.low - b.high, a.high - b.low}; }
inline Interval Scale(Interval a, double factor) { return Between(a.low * factor, a.high * factor); }
inline Interval Multiply(Interval a, Interval b) { return Join(Scale(a, b.low), Scale(a, b.high)); }
// `b` is positive.
inline Interval Divide(Interval a, Interval b) {
  return Join({a.low / b.low, a.high / b.low}, {a.low / b.high, a.high / b.high});
}

// Where the numbers of `a` land when rounded to floats of `width` bits.
inline Interval Round(Interval a, unsigned width) { return {RoundTo(a.low, width), RoundTo(a.high, width)}; }

}  // namespace shrike::oracle::interval

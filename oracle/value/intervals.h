// Measuring, joining and widening intervals.
#pragma once

#include <algorithm>
#include <cmath>

#include "oracle/value/value.h"

namespace shrike::oracle {

inline double Magnitude(Interval x) { return std::max(-x.low, x.high); }
// The least magnitude.
inline double Mignitude(Interval x) { return std::max({x.low, -x.high, 0.0}); }
inline bool IsPoint(Interval x) { return x.low == x.high; }
inline Interval Join(Interval a, Interval b) { return {std::min(a.low, b.low), std::max(a.high, b.high)}; }
inline Interval Widen(Interval x, double error) { return {x.low - error, x.high + error}; }
inline Interval WidenRelative(Interval x, double error) {
  return {x.low - std::abs(x.low) * error, x.high + std::abs(x.high) * error};
}

}  // namespace shrike::oracle

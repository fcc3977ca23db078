// The float minimum and maximum with IEEE mode off, which the vector ALU and the atomics share.
#pragma once

#include <cmath>

namespace shrike::emulator {

// A NaN loses to any number, and -0 is below +0.
template <typename Real>
Real Minimum(Real a, Real b) {
  return std::isnan(b) || a < b || (a == b && std::signbit(a)) ? a : b;
}

template <typename Real>
Real Maximum(Real a, Real b) {
  return std::isnan(b) || a > b || (a == b && !std::signbit(a)) ? a : b;
}

}  // namespace shrike::emulator

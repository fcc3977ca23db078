// IEEE binary16, through binary64, which holds every sum and product of two halves exactly.
#pragma once

#include <cstdint>

namespace shrike::emulator {

double HalfToDouble(uint16_t bits);
// Rounds in the host's current mode.
uint16_t DoubleToHalf(double value);
uint16_t DoubleToHalfTowardZero(double value);

}  // namespace shrike::emulator

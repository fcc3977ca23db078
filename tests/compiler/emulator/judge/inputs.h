// The data that the kernels work on.
#pragma once

#include <cstdint>

#include "runtime/base/bytes.h"

namespace shrike::emulator::judge {

inline constexpr uint32_t kCases = 1024;
inline constexpr uint32_t kCaseBytes = 64;

// For each case, three operands of 2, 4 and 8 bytes: special values of integers and floats, often equal or adjacent.
const Bytes& Operands();

// `count` floats in [0, 1) that all differ.
Bytes Texels(uint32_t count);

}  // namespace shrike::emulator::judge

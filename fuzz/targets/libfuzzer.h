// Joins a Target to libFuzzer's entry points.
#pragma once

#include <cstddef>
#include <cstdint>

#include "fuzz/targets/target.h"

namespace shrike::fuzz {

// Each fuzzer defines this.
const Target& ThisTarget();

}  // namespace shrike::fuzz

// A variant of a program that leaves a compiler no freedom to rearrange its floats.
#pragma once

#include "runtime/base/error.h"
#include "runtime/device/case.h"

namespace shrike::oracle {

// Decorates every floating-point operation that the entry point reaches with NoContraction.
Result<SpirvProgram> WithNoContraction(const SpirvProgram& program);

}  // namespace shrike::oracle

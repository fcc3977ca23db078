// Seeded programs with divergent and uniform control flow and many live values.
#pragma once

#include <cstdint>

#include "compiler/ir/shader.h"
#include "runtime/device/case.h"

namespace shrike::backend {

struct RandomProgram {
  // Its values are in variables until lower_vars_to_ssa.
  ir::Shader shader;
  Case launch;
};

// It has `variables` words and as many Booleans, all of which reach its output.
RandomProgram MakeRandomProgram(uint64_t seed, uint32_t variables);

}  // namespace shrike::backend

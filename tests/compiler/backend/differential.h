// Runs a shader as IR and as machine code, and compares the two.
#pragma once

#include <gtest/gtest.h>

#include <string_view>

#include "compiler/backend/backend.h"
#include "compiler/ir/shader.h"
#include "runtime/device/case.h"

namespace shrike::backend {

inline constexpr Options kSmallestBudget = {.max_vgprs = kMinVgprs, .max_sgprs = kMinSgprs};

// Applies `steps` and then Lower, and validates the IR after each pass.
ir::Shader Lowered(ir::Shader shader, std::string_view steps = "");

// One workgroup with one storage buffer, at binding 0.
Case WithBuffer(Bytes contents);
// Seeded inputs for the shader's interface.
Case SeededCase(const ir::Shader& shader, uint64_t seed);

struct Trial {
  std::string_view steps;
  Options options;
  // Runs after each stage, before the allocation is checked.
  StageHook tamper;
  // If set, receives the statistics.
  Stats* stats = nullptr;
};

// Whether the machine code gives the IR interpreter's results, of which there must be some.
::testing::AssertionResult RunsLikeIr(const ir::Shader& shader, const Case& launch, const Trial& trial = {});

}  // namespace shrike::backend

// What the divergence analysis claims, as data that the IR interpreter can test while it runs.
#pragma once

#include <vector>

#include "compiler/ir/shader.h"
#include "validate/isolate/blame.h"

namespace shrike::validate {

// The values, and the conditions of ifs, that it takes to be the same in all lanes.
std::vector<ir::InstrId> UniformClaims(const ir::Shader& shader);

// Blames the analysis for a claim that did not hold.
[[noreturn]] void FailAsDivergent(const ir::Shader& shader, ir::InstrId claim, Blame& blame);

}  // namespace shrike::validate

// The analyses' results, for people. Blocks, values, variables and functions have the names that ir::Print gives them.
#pragma once

#include <string>

#include "compiler/ir/shader.h"

namespace shrike::analysis {

// GatherInfo, and a line for each loop and if.
std::string DescribeShader(const ir::Shader& shader);

// In Graphviz's language, with a cluster for each function. Unreachable blocks are dashed.
std::string DrawControlFlow(const ir::Shader& shader);
// Dotted edges lead to each block's dominance frontier.
std::string DrawDominators(const ir::Shader& shader);

}  // namespace shrike::analysis

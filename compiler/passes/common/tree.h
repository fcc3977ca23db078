// Measuring and visiting the tree of control flow.
#pragma once

#include <cstdint>
#include <vector>

#include "compiler/ir/shader.h"

namespace shrike::passes {

// How many ifs and loops lie around a node.
uint32_t Depth(const ir::Shader& shader, ir::NodeId node);
// The deepest nesting of ifs and loops inside a node, itself not counted.
uint32_t Height(const ir::Shader& shader, ir::NodeId node);

// The ifs and loops of all functions, each after those nested in it and after its earlier siblings. Erasing them in
// this order moves each instruction to another block only once for each level.
std::vector<ir::NodeId> ConstructsInsideOut(const ir::Shader& shader);

}  // namespace shrike::passes

// Edits around jumps that several passes share. Each keeps the shader's meaning, and needs EraseUnreachableCode first.
#pragma once

#include <cstdint>
#include <vector>

#include "compiler/ir/shader.h"

namespace shrike::passes {

bool EndsWith(const ir::Shader& shader, ir::NodeId block, ir::Op jump);
// Whether the arm holds nothing at all.
bool IsEmptyArm(const ir::Shader& shader, ir::NodeId parent, uint32_t arm);
// Whether a loop can come back to its head.
bool Repeats(const ir::Shader& shader, ir::NodeId loop);

// What a block with one successor gives each of that one's phis.
std::vector<ir::Value> EdgeValues(const ir::Shader& shader, ir::NodeId block);
void SetEdgeValues(ir::Shader& shader, ir::NodeId block, const std::vector<ir::Value>& values);

// Replaces the phis after an if with the values of the only arm that falls through.
void ResolvePhisAfter(ir::Shader& shader, ir::NodeId if_node, uint32_t arm);
// Whether SinkRest would keep nesting moderate.
bool CanSinkRest(const ir::Shader& shader, ir::NodeId if_node);
// Moves what follows an if into the only arm that falls through.
void SinkRest(ir::Shader& shader, ir::NodeId if_node, uint32_t arm);
// Both arms end with the same jump, which moves after the if.
void MergeJumps(ir::Shader& shader, ir::NodeId if_node);
// Replaces a loop with its body, which ends with the loop's only break and has no continue.
void UnwrapLoop(ir::Shader& shader, ir::NodeId loop);

}  // namespace shrike::passes

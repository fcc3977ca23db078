// Where control can go in the tree, and erasing the code that it never reaches.
#pragma once

#include "compiler/ir/shader.h"

namespace shrike::passes {

// Erases what follows each if or loop that control never leaves at the bottom. The only unreachable blocks that
// remain are the empty ones that end such lists. Returns whether it erased anything.
bool EraseUnreachableCode(ir::Shader& shader);

// Whether control can reach the end of an arm, and go on from there. Needs EraseUnreachableCode first.
bool FallsThrough(const ir::Shader& shader, ir::NodeId parent, uint32_t arm);

// Whether a jump of this kind, inside an if or a loop, belongs to that loop or to the loop around that if.
bool HasJump(const ir::Shader& shader, ir::NodeId construct, ir::Op jump);

}  // namespace shrike::passes

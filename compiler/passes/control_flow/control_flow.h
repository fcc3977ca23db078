// Passes that simplify ifs and loops, and move code among them. registry.cc says what each does.
#pragma once

#include "compiler/passes/context.h"

namespace shrike::passes {

bool LowerIfElse(PassContext& context);
bool OptDeadCf(PassContext& context);
bool OptGcm(PassContext& context);
bool OptIf(PassContext& context);
bool OptLoopUnroll(PassContext& context);
bool OptPeepholeSelect(PassContext& context);
bool OptTrivialLoops(PassContext& context);
bool ToLcssa(PassContext& context);

// Whether each value that a loop defines leaves it only through a phi after it.
bool IsLoopClosed(const ir::Shader& shader);
// ToLcssa for one loop, after EraseUnreachableCode. Returns whether it changed anything. Preserves dominance.
bool CloseLoop(ir::Shader& shader, const analysis::Dominance& dominance, ir::NodeId loop);

}  // namespace shrike::passes

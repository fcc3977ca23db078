// Passes that leave one function, with one way in and out. registry.cc says what each does.
#pragma once

#include "compiler/passes/context.h"

namespace shrike::passes {

bool InlineFunctions(PassContext& context);
bool LowerReturns(PassContext& context);
bool LowerVariableInitializers(PassContext& context);

// Abandons the enclosing Guard if the calls of a valid shader nest too deeply, or inlining them would pass a limit.
void CheckCallLimits(const ir::Shader& shader);

}  // namespace shrike::passes

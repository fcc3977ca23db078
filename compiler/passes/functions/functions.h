// Passes that leave one function, with one way in and out. registry.cc says what each does.
#pragma once

#include "compiler/passes/context.h"

namespace shrike::passes {

bool InlineFunctions(PassContext& context);
bool LowerReturns(PassContext& context);
bool LowerVariableInitializers(PassContext& context);

}  // namespace shrike::passes

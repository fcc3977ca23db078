// Passes that turn variables into SSA values. registry.cc says what each does.
#pragma once

#include "compiler/passes/context.h"

namespace shrike::passes {

bool LowerGlobalVarsToLocal(PassContext& context);
bool LowerIndirectDerefs(PassContext& context);
bool LowerVarCopies(PassContext& context);
bool LowerVarsToSsa(PassContext& context);
bool OptLargeConstants(PassContext& context);
bool RemoveDeadVariables(PassContext& context);
bool SplitStructVars(PassContext& context);
bool SplitVarCopies(PassContext& context);

}  // namespace shrike::passes

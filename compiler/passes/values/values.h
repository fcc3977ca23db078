// Passes that simplify the computation of SSA values. registry.cc says what each does.
#pragma once

#include "compiler/passes/context.h"

namespace shrike::passes {

bool OptConstantFolding(PassContext& context);
bool OptCopyProp(PassContext& context);
bool OptCse(PassContext& context);
bool OptDce(PassContext& context);
bool OptIdivConst(PassContext& context);
bool OptRemovePhis(PassContext& context);
bool OptUndef(PassContext& context);

}  // namespace shrike::passes

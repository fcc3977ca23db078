// Passes that simplify ifs and loops. registry.cc says what each does.
#pragma once

#include "compiler/passes/context.h"

namespace shrike::passes {

bool OptDeadCf(PassContext& context);
bool OptPeepholeSelect(PassContext& context);
bool OptTrivialLoops(PassContext& context);

}  // namespace shrike::passes

// Passes that simplify the computation of SSA values. registry.cc says what each does.
#pragma once

#include "compiler/passes/context.h"

namespace shrike::passes {

bool OptDce(PassContext& context);

}  // namespace shrike::passes

// Passes that split vectors. registry.cc says what each does.
#pragma once

#include "compiler/passes/context.h"

namespace shrike::passes {

bool LowerAluToScalar(PassContext& context);
bool LowerLoadConstToScalar(PassContext& context);
bool LowerPhisToScalar(PassContext& context);

}  // namespace shrike::passes

// Passes on a shader's stage inputs and outputs, images and built-ins. registry.cc says what each does.
#pragma once

#include "compiler/passes/context.h"

namespace shrike::passes {

bool LowerIo(PassContext& context);
bool LowerSamplers(PassContext& context);
bool LowerSystemValues(PassContext& context);

}  // namespace shrike::passes

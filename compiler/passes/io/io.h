// Passes on a shader's stage inputs and outputs, offsets and built-ins. registry.cc says what each does.
#pragma once

#include "compiler/passes/context.h"

namespace shrike::passes {

bool AddConstOffsetToBase(PassContext& context);
bool LowerGsIntrinsics(PassContext& context);
bool LowerIo(PassContext& context);
bool LowerIoToTemporaries(PassContext& context);
bool LowerSystemValues(PassContext& context);

}  // namespace shrike::passes

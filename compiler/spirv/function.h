// Translates the body of one function.
#pragma once

#include "compiler/spirv/calls.h"
#include "compiler/spirv/context.h"

namespace shrike::spirv {

// Afterwards a definition may no longer dominate its uses, though it always runs first: RepairSsa mends that.
void TranslateFunction(Context& context, Calls& calls, Calls::Instance& instance);

}  // namespace shrike::spirv

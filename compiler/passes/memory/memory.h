// Passes on accesses to memory. registry.cc says what each does.
#pragma once

#include "compiler/passes/context.h"

namespace shrike::passes {

bool LowerExplicitIo(PassContext& context);

}  // namespace shrike::passes

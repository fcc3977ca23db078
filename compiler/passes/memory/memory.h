// Passes on accesses to memory. registry.cc says what each does.
#pragma once

#include "compiler/passes/context.h"

namespace shrike::passes {

bool LowerExplicitIo(PassContext& context);
bool OptCopyPropVars(PassContext& context);
bool OptDeadWriteVars(PassContext& context);
bool OptLoadStoreVectorize(PassContext& context);

}  // namespace shrike::passes

// The initial values of variables.
#pragma once

#include "compiler/spirv/context.h"

namespace shrike::spirv {

// Of a whole variable. Returns whether that took stores, which are made at the cursor.
bool Initialize(Context& context, const Pointer& pointer, const Object& value);

// Of the globals in use, at the start of the entry function.
void InitializeGlobals(Context& context);

}  // namespace shrike::spirv

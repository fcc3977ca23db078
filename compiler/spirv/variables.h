// OpVariable, in every storage class.
#pragma once

#include "compiler/spirv/context.h"

namespace shrike::spirv {

// Both return the variable's pointer.
const Object& DeclareGlobal(Context& context, const Instruction& instruction);
const Object& DeclareLocal(Context& context, const Instruction& instruction);

// What has to wait until all code is translated: the initializers of the globals in use, and which images are compared.
void FinishGlobals(Context& context);

bool IsVolatile(const DecorationSet& decorations);
// For a variable that is not a buffer.
void CheckVariableSize(const ir::Type& type);

}  // namespace shrike::spirv

// OpVariable, in every storage class.
#pragma once

#include "compiler/spirv/context.h"

namespace shrike::spirv {

// Both return the variable's pointer.
const Object& DeclareGlobal(Context& context, const Instruction& instruction);
const Object& DeclareLocal(Context& context, const Instruction& instruction);

// What has to wait until all code is translated: the initializers of the globals in use, and which images are compared.
void FinishGlobals(Context& context);

// Completes and adds a variable whose place among the descriptors is given. `type` is that of one descriptor.
Variable DeclareDescriptors(Context& context, ir::Variable variable, spv::StorageClass storage, const Type& type,
                            bool is_array = true);

// The mode of what one shader passes to another, if that is what the storage class is for.
std::optional<ir::Mode> ModeOfPayload(spv::StorageClass storage);

bool IsVolatile(const DecorationSet& decorations);
// For a variable that is not a buffer.
void CheckVariableSize(const ir::Type& type);

}  // namespace shrike::spirv

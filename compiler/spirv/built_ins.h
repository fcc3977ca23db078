// Built-in variables: those that lie in a slot of a stage record, and those that are computed.
#pragma once

#include "compiler/spirv/context.h"
#include "compiler/spirv/slots.h"

namespace shrike::spirv {

// Null if the built-in is not read from a slot.
const BuiltInSlot* FindSlot(spv::BuiltIn built_in, Stage stage);
// Refuses a built-in without a slot that cannot be computed in this stage either.
void CheckComputed(const Context& context, spv::BuiltIn built_in);
ir::Value ComputeBuiltIn(Context& context, spv::BuiltIn built_in);
// Reads an input of 32-bit components that the module need not have declared.
ir::Value LoadBuiltInInput(Context& context, spv::BuiltIn built_in, ir::Shape shape);

}  // namespace shrike::spirv

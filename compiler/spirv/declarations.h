// What a module says outside its functions.
#pragma once

#include "compiler/spirv/context.h"

namespace shrike::spirv {

// Each of these two defines the instruction's result, or returns false if the opcode is not of its family.
bool DeclareType(Context& context, const Instruction& instruction);
bool DeclareConstant(Context& context, const Instruction& instruction);

// Fills in the shader's info and the float controls. The constants must have been declared.
void ApplyExecutionModes(Context& context);

}  // namespace shrike::spirv

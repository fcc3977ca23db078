// Functions and their structured control flow.
#pragma once

#include "compiler/spirv/writer/context.h"
#include "compiler/spirv/writer/instructions.h"

namespace shrike::spirv::writer {

// Writes the entry function, and all that it calls. Gives the entry function's id.
Id WriteFunctions(Context& context, InstructionWriter& instructions);

}  // namespace shrike::spirv::writer

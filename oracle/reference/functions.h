// Decodes functions: their control flow here, and every other instruction through its family.
#pragma once

#include "oracle/reference/program.h"
#include "oracle/reference/trace.h"
#include "oracle/spirv/module.h"

namespace shrike::oracle::reference {

// Call it inside a Guard. The result does not refer to `module`.
Program DecodeProgram(const SpirvModule& module, const InstructionTracer* tracer = nullptr);

}  // namespace shrike::oracle::reference

#pragma once

#include "runtime/device/case.h"

namespace shrike::validate {

// Neither spirv-val nor the interpreter minds a write to NonWritable memory, but other compilers may rely on there
// being none. A module that has one abandons the enclosing Guard, as unsupported.
void RefuseWritesToReadOnlyMemory(const SpirvProgram& program);

}  // namespace shrike::validate

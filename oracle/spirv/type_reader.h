// Reads the declarations of types.
#pragma once

#include <optional>

#include "oracle/spirv/module.h"

namespace shrike::oracle {

// Nothing if the instruction declares no type. `module` has the types and constants that come before it.
std::optional<SpirvType> ReadType(const SpirvModule& module, const Instruction& instruction);

}  // namespace shrike::oracle

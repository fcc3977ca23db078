// Proves a register allocation right for all inputs.
#pragma once

#include <optional>

#include "compiler/backend/machine_ir.h"
#include "validate/machine/error.h"

namespace shrike::validate {

// Takes the program as the stage backend::kAllocateRegisters leaves it. Returns the first operand that, on some path,
// does not find the virtual register that it names in the place that it was given.
std::optional<MachineError> CheckAllocation(const backend::Program& program);

}  // namespace shrike::validate

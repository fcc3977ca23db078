// The rules of the machine IR, which hold after every stage of the gfx1030 back end.
#pragma once

#include <optional>

#include "compiler/backend/machine_ir.h"
#include "validate/machine/error.h"

namespace shrike::validate {

// Returns the first rule that is broken. Once registers are allocated, CheckAllocation takes over from the rules of
// SSA.
std::optional<MachineError> ValidateMachineIr(const backend::Program& program);

}  // namespace shrike::validate

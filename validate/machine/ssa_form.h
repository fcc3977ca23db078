// The rules of SSA form, on both of a machine program's graphs.
#pragma once

#include <optional>

#include "compiler/backend/machine_ir.h"
#include "validate/machine/error.h"

namespace shrike::validate {

// The program's operands and branches must be well formed.
std::optional<MachineError> CheckSsaForm(const backend::Program& program, backend::File file);

}  // namespace shrike::validate

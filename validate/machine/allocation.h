// Proves a register allocation right for all inputs.
#pragma once

#include <optional>
#include <string>

#include "compiler/backend/machine_ir.h"

namespace shrike::validate {

struct AllocationError {
  // The rule that was broken, in a few fixed words, so that it can stand in a signature.
  std::string check;
  std::string message;
};

// Takes the program as the stage backend::kAllocateRegisters leaves it. Returns the first operand that, on some path,
// does not find the virtual register that it names in the place that it was given.
std::optional<AllocationError> CheckAllocation(const backend::Program& program);

}  // namespace shrike::validate

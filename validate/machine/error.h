// What a check of the machine IR reports.
#pragma once

#include <string>
#include <string_view>

#include "compiler/backend/machine_ir.h"

namespace shrike::validate {

struct MachineError {
  // The rule that was broken, in a few fixed words, so that it can stand in a signature.
  std::string check;
  std::string message;
};

MachineError ErrorAt(std::string_view check, const backend::Instr& instr, size_t block, bool placed);

}  // namespace shrike::validate

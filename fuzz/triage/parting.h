// Where the runs of two modules part, on their way to a wrong word.
#pragma once

#include <string>

#include "runtime/device/case.h"
#include "validate/finding/finding.h"

namespace shrike::fuzz {

// Lines that name an instruction of each module, with its source line if the module has one, and the value that it
// gave. Empty if neither module writes the word.
std::string DescribeParting(const SpirvProgram& before, const SpirvProgram& after, const Case& launch,
                            const validate::WrongMemory& wrong, uint64_t seed);

}  // namespace shrike::fuzz

// The flags with which spirv-opt is fuzzed.
#pragma once

#include <string>
#include <vector>

#include "runtime/base/random.h"

namespace shrike::fuzz {

// -O, -Os, or a list of spirv-opt's passes that keep a module's meaning and interface.
std::vector<std::string> RandomSpirvOptFlags(Random& random);

}  // namespace shrike::fuzz

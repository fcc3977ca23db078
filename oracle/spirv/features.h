// The capabilities, extensions and instruction sets that the oracle understands. Any other is Unsupported, by name.
#pragma once

#include <string_view>

#include "oracle/spirv/module.h"

namespace shrike::oracle {

void RequireCapability(spv::Capability capability);
void RequireExtension(std::string_view name);
InstructionSet RequireInstructionSet(std::string_view name);

}  // namespace shrike::oracle

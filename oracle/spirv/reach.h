// What an entry point can reach: functions by calls, and variables by name.
#pragma once

#include <set>
#include <span>
#include <vector>

#include "oracle/spirv/module.h"

namespace shrike::oracle {

// Each after those that it calls. Rejects recursion.
std::vector<FunctionBody> ReachableFunctions(std::span<const Instruction> instructions, Id entry_point);

// Holds every variable that the functions name, among other ids.
std::set<Id> PossiblePointers(const SpirvModule& module, std::span<const FunctionBody> functions);

}  // namespace shrike::oracle

// The parts of opt_if. Each needs EraseUnreachableCode first, and returns whether it changed anything.
#pragma once

#include <cstdint>
#include <optional>

#include "compiler/passes/context.h"

namespace shrike::passes {

// Replaces a value with a constant where only one outcome of a test on it leads.
bool PropagateConditions(PassContext& context);

// Removes the continues that end a loop's body, or an arm of an if directly in it.
bool RemoveContinues(PassContext& context, ir::NodeId loop);
// Takes apart an if at a loop's head that picks one arm in the first iteration, and the other ever after.
bool PeelInitialIf(PassContext& context, ir::NodeId loop);

// The arm of `if_node` in which a use needs its value, if it is in one.
std::optional<uint32_t> ArmOfUse(const ir::Shader& shader, ir::SrcId use, ir::NodeId if_node);

}  // namespace shrike::passes

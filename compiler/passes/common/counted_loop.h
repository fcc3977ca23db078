// The loop that a lowering builds where unrolled code would be too long.
#pragma once

#include <cstdint>
#include <functional>

#include "compiler/ir/builder.h"

namespace shrike::passes {

// Builds a loop around the code that `body` builds, which runs for each index below `count`. That is at least 1.
void BuildCountedLoop(ir::Builder& builder, uint32_t count, const std::function<void(ir::Value index)>& body);

}  // namespace shrike::passes

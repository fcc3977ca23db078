// The instructions that keep a program well defined, which mutations had better leave alone.
#pragma once

#include "compiler/ir/shader.h"

namespace shrike::fuzz {

using Skeleton = ir::IdMap<ir::InstrId, bool>;

// What computes addresses, lanes and texture operands, the first exit of each loop, and the way to unreachable code.
// It ends at a mask or a clamp, whose other operand may be anything, and goes through local variables and registers.
Skeleton FindSkeleton(const ir::Shader& shader);

// The operand of a mask or a clamp that does not matter to the skeleton.
bool IsMasked(const ir::Shader& shader, ir::InstrId instr, uint32_t position);

}  // namespace shrike::fuzz

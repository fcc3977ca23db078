// What an instruction costs, for the passes that speculate or copy code.
#pragma once

#include <cstdint>

#include "compiler/ir/shader.h"
#include "compiler/passes/common/scalar.h"
#include "compiler/passes/numeric/numeric.h"

namespace shrike::passes {

// Roughly, in simple scalar instructions. Anything but arithmetic counts as nothing.
inline uint32_t ArithmeticCost(const ir::Shader& shader, ir::InstrId id) {
  const ir::Instr& instr = shader[id];
  if (instr.kind() != ir::OpKind::kAlu || IsMove(instr.op)) return 0;
  if (instr.op == ir::Op::kFneg || instr.op == ir::Op::kFabs) return 0;
  const uint32_t each = IsDivision(shader, id) ? 32 : instr.info().is(ir::op_property::kApproximate) ? 4 : 1;
  return each * instr.shape.components;
}

}  // namespace shrike::passes

// The constant folder: the compiler's own arithmetic, generated from the op table. The oracle must not use it.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "compiler/ir/shader.h"

namespace shrike::ir {

struct FoldOperand {
  uint64_t value = 0;
  uint32_t bits = 0;
};

// One component of the result of an ALU op. `component` matters only to the vec ops.
uint64_t FoldAlu(Op op, uint32_t result_bits, std::span<const FoldOperand> operands, uint32_t component = 0);

// The result of an ALU instruction, if all its sources are const instructions.
std::optional<Constant> FoldInstr(const Shader& shader, InstrId alu);

}  // namespace shrike::ir

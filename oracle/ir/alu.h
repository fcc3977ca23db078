// The one defined result of each ALU op. For an approximate op it is the closest practical one.
#pragma once

#include <array>
#include <cstdint>

#include "compiler/ir/op.h"

namespace shrike::oracle::flat {

// Operands and results are zero-extended. `width` is the op's N.
uint64_t Evaluate(ir::Op op, unsigned width, unsigned result_width, const std::array<uint64_t, 4>& operands);

// What a subgroup reduction gives for no lanes.
uint64_t IdentityOf(ir::Op reduction, unsigned width);

inline constexpr uint32_t kLanesPerChunk = 8;

// Evaluate for rows of 32-bit or Boolean lanes, whose count is a multiple of kLanesPerChunk. The result is anded with
// `mask`, and overlaps no operand.
using Kernel = void (*)(uint32_t* result, const uint32_t* a, const uint32_t* b, const uint32_t* c, const uint32_t* d,
                        uint32_t count, uint32_t mask);

// Null where the host lacks the vector instructions that kernels are compiled for.
Kernel FindKernel(ir::Op op);

}  // namespace shrike::oracle::flat

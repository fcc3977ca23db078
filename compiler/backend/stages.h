// The stages of the back end, in order. Compile runs them; each may abandon the enclosing Guard.
#pragma once

#include <cstdint>

#include "compiler/backend/machine_ir.h"
#include "compiler/ir/shader.h"

namespace shrike::backend {

// Translates a lowered shader, with its control flow as exec masks and branches.
Program SelectInstructions(const ir::Shader& shader);

// Gives every operand a place, and adds the copies that spill and reload. Only copies and phis name spill slots.
void AllocateRegisters(Program& program, uint32_t max_vgprs, uint32_t max_sgprs);

// The vector registers that ExpandCopies may add to those that were allocated.
inline constexpr uint32_t kExpansionVgprs = 3;

// Replaces the pseudo instructions with moves and scratch accesses.
void ExpandCopies(Program& program);

// Waits for each load before its registers are touched.
void InsertWaits(Program& program);

// Fills in the kernel's code.
void Encode(Program& program);

}  // namespace shrike::backend

// The stages of the back end, in order. Compile runs them; each may abandon the enclosing Guard.
#pragma once

#include <cstdint>

#include "compiler/backend/machine_ir.h"
#include "compiler/ir/shader.h"

namespace shrike::backend {

// Translates a lowered shader, with its control flow as exec masks and branches.
Program SelectInstructions(const ir::Shader& shader);

// Folds instructions into their users, and erases those that are left without one.
void CombineInstructions(Program& program);

// Gives every operand a place, and adds the copies that spill and reload. Only copies and phis name spill slots.
void AllocateRegisters(Program& program, uint32_t max_vgprs, uint32_t max_sgprs);

// The vector registers that ExpandCopies may add to those that were allocated.
inline constexpr uint32_t kExpansionVgprs = 3;

// Replaces the pseudo instructions with moves and scratch accesses.
void ExpandCopies(Program& program);

// Removes the branches and the changes of exec that the code turned out not to need.
void SimplifyBranches(Program& program);

// Chooses, among the opcodes that do the same with the registers as allocated, one that takes the fewest bytes.
void ShortenEncodings(Program& program);

// Waits for each load before its registers are touched.
void InsertWaits(Program& program);

// Fills in the kernel's code.
void Encode(Program& program);

}  // namespace shrike::backend

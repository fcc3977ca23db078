// The way back into SSA, for a pass that breaks dominance while it works.
#pragma once

#include "compiler/analysis/dominance.h"
#include "compiler/ir/shader.h"

namespace shrike::analysis {

// Mends uses that their definition no longer dominates, after control flow was changed so that the definition still
// runs first whenever it matters. Values get phis, with undef on the other paths; derefs are rebuilt beside the use.
// Returns whether it changed anything. Preserves dominance.
bool RepairSsa(ir::Shader& shader, const Dominance& dominance);

}  // namespace shrike::analysis

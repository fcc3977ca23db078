// Grafts a piece of one program into another.
#pragma once

#include "compiler/ir/builder.h"
#include "runtime/base/random.h"

namespace shrike::fuzz {

// Copies some of the donor's arithmetic, control flow, phis and subgroup operations to the cursor. Whatever else the
// piece reads comes from the values that dominate the cursor. Returns a word that depends on what the piece stores or
// leaves to later code. The donor has no returns, and is of most use in SSA form.
ir::Value Graft(ir::Builder& builder, const ir::Shader& donor, Random& random);

}  // namespace shrike::fuzz

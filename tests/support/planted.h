// A small shader in which to plant faults.
#pragma once

#include "compiler/ir/shader.h"
#include "compiler/passes/pass.h"
#include "validate/job/job.h"

namespace shrike::testing {

// The shader loads two words, and stores an integer and a float that it computes from them, through an if. `pass`, if
// given, runs between two correct ones.
validate::Job JobWith(const passes::Pass* pass = nullptr);

// The first instruction with this op.
ir::InstrId FindInstr(const ir::Shader& shader, ir::Op op);

}  // namespace shrike::testing

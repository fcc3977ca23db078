// Mutations of IR. They spare what keeps a program well defined (skeleton.h).
#pragma once

#include "compiler/ir/shader.h"
#include "runtime/base/random.h"

namespace shrike::fuzz {

// Makes one random change to a valid shader, which mostly keeps it well defined. The larger the shader, the likelier
// that the change is a deletion. The interface stays, so its cases still fit. The result is nearly always valid, but
// callers must check.
void MutateIr(ir::Shader& shader, Random& random);

// Likewise, but the change is to feed some value from a piece of `donor`, which has no returns.
void SpliceIr(ir::Shader& shader, const ir::Shader& donor, Random& random);

}  // namespace shrike::fuzz

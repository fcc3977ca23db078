#pragma once

#include "compiler/ir/shader.h"
#include "runtime/base/random.h"

namespace shrike::fuzz {

// Makes one random change to a valid shader. The interface stays, so its cases still fit. The result is nearly always
// valid, but callers must check.
void MutateIr(ir::Shader& shader, Random& random);

}  // namespace shrike::fuzz

// Random IR that is valid and well defined whatever its data: indices are masked, loops are bounded, invocations write
// only their own memory, and what the oracle knows only roughly reaches no branch or address.
#pragma once

#include <cstdint>

#include "compiler/ir/builder.h"
#include "runtime/base/random.h"

namespace shrike::fuzz {

// A shader of any stage, with a random subset of the IR's features.
ir::Shader GenerateShader(Random& random);

// A compute shader that is nothing but left sides of algebraic rules, each with an output of its own.
ir::Shader GenerateRuleShader(Random& random);

// Builds about `size` statements at the cursor, from the values that dominate it. Returns an integer of this shape
// that depends on them. The shader's interface stays as it is.
ir::Value GenerateCode(ir::Builder& builder, Random& random, uint32_t size, ir::Shape shape);

}  // namespace shrike::fuzz

// Random IR that is valid and, but for float edge cases, well defined: indices are masked and loops are bounded.
#pragma once

#include <cstdint>

#include "compiler/ir/builder.h"
#include "runtime/base/random.h"

namespace shrike::fuzz {

// Builds about `size` statements at the cursor, from the values that dominate it. Returns a result of this shape.
ir::Value GenerateCode(ir::Builder& builder, Random& random, uint32_t size, ir::Shape shape);

// A compute shader that reads one buffer and writes another.
ir::Shader GenerateShader(Random& random);

}  // namespace shrike::fuzz

// New code that is defined for all inputs, and ends. Each function gives a word that depends on all that it wrote.
#pragma once

#include "fuzz/spirv/values.h"

namespace shrike::fuzz::edit {

// One instruction on scalars or vectors, with its operands.
Id GenerateArithmetic(Values& values);
// One on matrices, composites, variables or specialization constants.
Id GenerateAggregate(Values& values);
// A read from a new buffer of a random type and layout.
Id GenerateBufferAccess(Values& values);
// Structured control flow around more of all these. It leaves only by its end.
Id GenerateRegion(Values& values);

// A new read-only buffer that holds `count` words in an array.
Id AddWordTable(Values& values, uint32_t count);

}  // namespace shrike::fuzz::edit

// Compute shaders of any size. All that they compute depends on their input and reaches their output.
#pragma once

#include <cstdint>
#include <string>

namespace shrike::bench {

// Each gives SPIR-V assembly whose one function has about this many instructions.

// One block of arithmetic, with a load and a store in every 25 instructions or so.
std::string StraightLine(uint32_t instructions);
// Divergent ifs, one after another, that update a variable. Every other one stores to a buffer too.
std::string ManyBranches(uint32_t instructions);
// A variable for every six instructions, each read by two later ones.
std::string ManyVariables(uint32_t instructions);

}  // namespace shrike::bench

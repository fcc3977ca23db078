// Runs glslang in a child process with little memory and time.
//
// A few lines of GLSL can make it expand macros, fold constants or copy arrays without end, and it offers no way to
// stop it. Foreseeing all of those would take a second GLSL compiler.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

namespace shrike {

// Called once the text's size after preprocessing is known. It restarts the clock, with an allowance for that size.
using AllowTime = std::function<void(size_t glsl_bytes)>;

// Abandons the enclosing Guard as `compile` does, or with the limit that it passed.
std::vector<uint32_t> RunConfined(const std::function<std::vector<uint32_t>(const AllowTime&)>& compile);

}  // namespace shrike

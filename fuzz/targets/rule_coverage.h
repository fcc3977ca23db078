// Rules are rows of a table, so the compiler's edges do not show which of them fired. This tells libFuzzer.
#pragma once

#include <span>
#include <string_view>

namespace shrike::fuzz {

// Counts a pass that changed the shader, and each rule that it applied, as covered by the current input.
void CoverRules(std::string_view pass, std::span<const std::string_view> rules);

}  // namespace shrike::fuzz

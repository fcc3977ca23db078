// Rules are rows of a table, so the compiler's edges do not show which of them fired. This tells libFuzzer.
#pragma once

#include <span>
#include <string_view>
#include <vector>

namespace shrike::fuzz {

struct TableRule {
  std::string_view pass;
  std::string_view text;
};

// The rules that are rows of a table. Other passes name theirs only as they apply them.
std::vector<TableRule> TableRules();

// Counts a pass that changed the shader, and each rule that it applied, as covered by the current input, and in
// the campaign's record.
void CoverRules(std::string_view pass, std::span<const std::string_view> rules);

}  // namespace shrike::fuzz

#include "fuzz/targets/rule_coverage.h"

#include <array>
#include <cstdint>

#include "compiler/passes/algebraic/algebraic.h"
#include "fuzz/record/counters.h"
#include "runtime/base/bytes.h"

namespace shrike::fuzz {
namespace {

// libFuzzer clears this section before each input, and reads it after. There is room for few names to collide.
[[gnu::used, gnu::retain, gnu::section("__libfuzzer_extra_counters")]] std::array<uint8_t, 1 << 17> fired_names;

void Cover(std::string_view name) { fired_names[HashBytes(AsBytes(name)) % fired_names.size()] = 1; }

}  // namespace

std::vector<TableRule> TableRules() {
  std::vector<TableRule> rules;
  for (const passes::Rule& rule : passes::AlgebraicRules().rules()) rules.push_back({"opt_algebraic", rule.text});
  for (const passes::Rule& rule : passes::FfmaRules().rules()) rules.push_back({"opt_peephole_ffma", rule.text});
  return rules;
}

void CoverRules(std::string_view pass, std::span<const std::string_view> rules) {
  ProcessCounters().CountFired(pass, rules);
  Cover(pass);
  for (const std::string_view rule : rules) Cover(rule);
}

}  // namespace shrike::fuzz

// Proves an algebraic rule with Z3. docs/passes.md says what a proof covers.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/passes/algebraic/rule_set.h"

namespace shrike::validate {

struct Proof {
  enum class Extent : uint8_t { kEverySize, kUpToWidth, kSmallFloats, kRealNumbers, kNothing };

  Extent extent = Extent::kNothing;
  uint32_t width = 0;
  // Not empty if the rule is wrong.
  std::string counterexample = {};

  // The extent, in a few words.
  std::string Describe() const;
};

// A quick proof gives up early on all sizes but the narrowest.
enum class Effort : uint8_t { kQuick, kFull };

// Depends on the rule and the version of Z3 alone: effort is counted in Z3's steps, not in seconds.
Proof Prove(const passes::Rule& rule, Effort effort = Effort::kFull);

// The tables of the registered passes.
struct NamedRules {
  std::string_view pass;
  const passes::RuleSet& table;
};
std::vector<NamedRules> AllRuleTables();

}  // namespace shrike::validate

// All the tables as one set of rules. Where several rules match, the one that comes first here wins.
#include <array>

#include "compiler/passes/algebraic/algebraic.h"

namespace shrike::passes {

const RuleSet& AlgebraicRules() {
  static const RuleSet rules = RuleSet::FromTables(
      std::array{kIntegerRules, kBitRules, kComparisonRules, kSelectRules, kConversionRules, kFloatRules, kRangeRules});
  return rules;
}

bool OptAlgebraic(PassContext& context) { return ApplyRules(context, AlgebraicRules()); }

}  // namespace shrike::passes

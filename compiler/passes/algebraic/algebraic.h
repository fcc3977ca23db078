// Passes that are tables of rules. rule.h gives the syntax, and registry.cc says what each pass does.
#pragma once

#include <string_view>

#include "compiler/passes/algebraic/rule_set.h"
#include "compiler/passes/context.h"

namespace shrike::passes {

bool OptAlgebraic(PassContext& context);
bool OptPeepholeFfma(PassContext& context);

const RuleSet& AlgebraicRules();
const RuleSet& FfmaRules();

// The tables of opt_algebraic. No rule brings back what a lowering took away: division, or 64-bit or narrow arithmetic.
extern const std::string_view kIntegerRules;
extern const std::string_view kBitRules;
extern const std::string_view kComparisonRules;
extern const std::string_view kSelectRules;
extern const std::string_view kConversionRules;
extern const std::string_view kFloatRules;
extern const std::string_view kRangeRules;

}  // namespace shrike::passes

// Every algebraic rule is tested because it is in a table.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <string>
#include <vector>

#include "compiler/passes/algebraic/algebraic.h"
#include "tests/compiler/passes/rule_instance.h"
#include "tests/support/ir_text.h"

namespace shrike::passes {
namespace {

using ::testing::HasSubstr;

// Applies the first rule that matches, and gives its text.
std::string_view RewriteOnce(ir::Shader& shader, const RuleSet& rules) {
  analysis::Analyses analyses(shader);
  RewriteLog log{.limit = 1};
  PassContext context{shader, analyses, {}, log};
  ApplyRules(context, rules);
  return log.last_rule;
}

bool HasConstants(const Rule& rule) {
  return std::ranges::any_of(rule.terms,
                             [](const Term& term) { return term.kind == Term::Kind::kVariable && term.constant; });
}

// Whether the table picks the rule for some instance of its pattern.
bool IsEverChosen(const Rule& rule, const RuleSet& table, Random& random) {
  const std::vector<TermSizes> all_sizes = AllSizes(rule);
  for (int attempt = 0; attempt < 10'000; ++attempt) {
    ir::Shader shader = RuleInstance(rule, random.Pick(all_sizes), random).BuildShader();
    if (RewriteOnce(shader, table) == rule.text) return true;
  }
  return false;
}

// Tries the rule at every size, with several sets of constants. Describes what is wrong with it, if anything.
std::string Judge(const Rule& rule, const RuleSet& table) {
  const int instances = HasConstants(rule) ? 4 : 1;
  const int attempts = HasConstants(rule) ? 400 : 1;
  const RuleSet alone({rule});
  Random random(HashBytes(AsBytes(rule.text)));
  int total = 0;
  for (const TermSizes& sizes : AllSizes(rule)) {
    int fired = 0;
    for (int attempt = 0; attempt < attempts && fired < instances; ++attempt) {
      const RuleInstance instance(rule, sizes, random);
      ir::Shader shader = instance.BuildShader();
      if (RewriteOnce(shader, alone).empty()) continue;
      ++fired;
      if (const auto valid = testing::IsValid(shader); !valid) return valid.message();
      if (const std::optional<std::string> difference = instance.FindDifference(shader, random)) return *difference;
      shader = instance.BuildShader(/*exact=*/true);
      if (RewriteOnce(shader, alone).empty() != (rule.licences != 0)) return "it disregards the exact flag";
    }
    if (fired == 0 && rule.conditions.empty()) return fmt::format("it does not fire at {} bits", sizes[0]);
    total += fired;
  }
  if (total == 0) return "it never fires";
  return IsEverChosen(rule, table, random) ? "" : "other rules always come first";
}

TEST(Rules, EachFiresAndKeepsTheResult) {
  for (const RuleSet* table : {&AlgebraicRules(), &FfmaRules()}) {
    for (const Rule& rule : table->rules()) {
      const std::string fault = Judge(rule, *table);
      EXPECT_TRUE(fault.empty()) << rule.text << ": " << fault;
    }
  }
}

TEST(Rules, TheTestCatchesWrongRules) {
  const std::pair<std::string_view, std::string_view> wrong_rules[] = {
      {"(ilt (isub a b) 0) => (ilt a b)", "becomes"},
      {"(ishl (ishl a #b) #c) => (ishl a (iadd b c))", "becomes"},
      {"(fmul a 1.0) => a", "becomes"},
      {"nan (fadd a 0.0) => a", "becomes"},
      {"round (ffloor (fadd a b)) => (fadd (ffloor a) (ffloor b))", "expected"},
      {"(bcsel a b c) => (iadd (imul b (b2i a)) (imul c (b2i (inot a))))", "undefined"},
      {"(iadd a #b) => a if (ult b 0)", "never fires"},
  };
  for (const auto& [text, fault] : wrong_rules) {
    const Rule rule = ParseRule(text).value();
    EXPECT_THAT(Judge(rule, RuleSet({rule})), HasSubstr(fault)) << text;
  }
}

TEST(Rules, MalformedOnesAreRefusedWithTheCause) {
  const std::pair<std::string_view, std::string_view> malformed[] = {
      {"a => a", "must be an op"},
      {"(iadd a 0)", "expected \"=>\""},
      {"(iadd a 0) =>", "expected a term"},
      {"(iadd a 0 0) => a", "takes 2 operands"},
      {"(plus a 0) => a", "\"plus\" is no"},
      {"(iadd a 0) => b", "does not define b"},
      {"(iadd a b) => a if (ieq b 0)", "only constants"},
      {"(iadd a b) => (ilt a b)", "no bit size"},
      {"(iadd:twice a 0) => a", "no condition on uses"},
  };
  for (const auto& [text, cause] : malformed) {
    const Result<Rule> rule = ParseRule(text);
    ASSERT_FALSE(rule) << text;
    EXPECT_THAT(rule.error().message, HasSubstr(cause)) << text;
  }
}

}  // namespace
}  // namespace shrike::passes

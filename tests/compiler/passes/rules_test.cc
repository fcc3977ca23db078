// Every algebraic rule is tested because it is in a table.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include "compiler/passes/algebraic/algebraic.h"
#include "validate/prove/rule_instance.h"

namespace shrike::passes {
namespace {

using ::testing::HasSubstr;

TEST(Rules, EachFiresAndKeepsTheResult) {
  for (const RuleSet* table : {&AlgebraicRules(), &FfmaRules()}) {
    for (const Rule& rule : table->rules()) {
      const std::string fault = validate::TryRule(rule, *table);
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
      {"(umin a b) => a if (uge (uhi b) (uhi a))", "becomes"},
  };
  for (const auto& [text, fault] : wrong_rules) {
    const Rule rule = ParseRule(text).value();
    EXPECT_THAT(validate::TryRule(rule, RuleSet({rule})), HasSubstr(fault)) << text;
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
      {"(iadd a b) => (uhi a)", "only in a condition"},
      {"(iadd a b) => a if (ieq (uhi (ineg b)) 0)", "about one variable"},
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

// Steps as text, prerequisites, limits, and division by every kind of constant.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "compiler/passes/algebraic/rule.h"
#include "compiler/passes/pass.h"
#include "oracle/inputs/make_case.h"
#include "oracle/ir/reflect.h"
#include "oracle/ir/run.h"
#include "tests/support/ir_text.h"
#include "validate/prove/rule_instance.h"

namespace shrike::passes {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

// Gives the steps that ran.
Result<std::vector<std::string>> Apply(std::string_view steps, ir::Shader& shader) {
  return Guard([&] {
    std::vector<std::string> applied;
    analysis::Analyses analyses(shader);
    RewriteLog log;
    ApplySteps(steps, shader, [&](const Step& step) {
      applied.push_back(FormatStep(step));
      return RunStep(step, shader, analyses, log);
    });
    return applied;
  });
}

std::string Refusal(std::string_view steps, ir::Shader shader) {
  const auto result = Apply(steps, shader);
  return !result && result.error().kind == Error::Kind::kUnsupported ? result.error().message : "";
}

// Functions @f0 to @fN, of which each has `body` with a call of the one before it for each "{0}".
std::string CallChain(int length, std::string_view body) {
  std::string text = "function @f0 \"f\" () {\n barrier\n}\n";
  for (int i = 1; i <= length; ++i) {
    const std::string call = fmt::format("call callee=@f{}\n", i - 1);
    text += fmt::format("function @f{} \"f\" () {{\n{}}}\n", i, fmt::format(fmt::runtime(body), call));
  }
  return text;
}

TEST(Steps, ReadAndWriteTheirOptions) {
  EXPECT_THAT(ParseStep("opt_peephole_select:max_cost=3")->options, ElementsAre(3));
  EXPECT_EQ(FormatStep(*ParseStep("opt_peephole_select:max_cost=3")), "opt_peephole_select:max_cost=3");
  EXPECT_EQ(FormatStep(*ParseStep("opt_peephole_select:max_cost=8")), "opt_peephole_select");
  EXPECT_THAT(ParseStep("opt_nothing").error().message, HasSubstr("no pass named \"opt_nothing\""));
  EXPECT_THAT(ParseStep("opt_dce:hard=1").error().message, HasSubstr("no option \"hard\""));
  for (const std::string value : {"", "=", "=257", "=-1", "=3x"}) {
    EXPECT_THAT(ParseStep("opt_peephole_select:max_cost" + value).error().message, HasSubstr("from 0 to 256"));
  }
}

TEST(Steps, BringOnlyThePrerequisitesThatAreMissing) {
  ir::Shader shader = testing::ParseMain("call callee=@f1\nreturn", CallChain(1, "{0}"));
  EXPECT_THAT(*Apply("lower_explicit_io", shader),
              ElementsAre("lower_returns", "inline_functions", "lower_explicit_io"));
}

TEST(Limits, InliningRefusesACallGraphThatExplodes) {
  EXPECT_THAT(Refusal("inline_functions", testing::ParseMain("call callee=@f60", CallChain(60, "{0}{0}"))),
              HasSubstr("limit of 500000 instructions"));
  EXPECT_THAT(Refusal("inline_functions", testing::ParseMain("call callee=@f300", CallChain(300, "loop {{\n{0}}}\n"))),
              HasSubstr("deeper than the limit of 256"));
}

TEST(Limits, InliningTakesALongChainOfCalls) {
  ir::Shader shader = testing::ParseMain("call callee=@f5000", CallChain(5000, "{0}"));
  ASSERT_TRUE(Apply("inline_functions", shader));
  EXPECT_TRUE(testing::HasMain(shader, "barrier"));
}

TEST(LowerGsIntrinsics, KeepsAShaderFromEmittingTooMany) {
  ir::Shader shader = testing::ParseMain("emit_vertex\nemit_vertex\nemit_vertex");
  shader.info = {.stage = Stage::kGeometry, .input_vertices = 1, .output_vertices = 2};
  const Case launch = oracle::MakeCase(oracle::Reflect(shader), 0, oracle::InputStyle::kOneInvocation).value();
  ASSERT_TRUE(oracle::RunIr(shader, launch).fault);
  ASSERT_TRUE(Apply("lower_gs_intrinsics", shader));
  const oracle::IrRun run = oracle::RunIr(shader, launch);
  EXPECT_FALSE(run.fault);
  EXPECT_EQ(LoadBits(run.contents[launch.outputs.value().memory], slot::kEmittedCount, 4), 2);
}

TEST(OptIdivConst, IsExactAtEverySize) {
  Random random(1);
  for (const std::string op : {"udiv", "idiv", "umod", "irem", "imod"}) {
    const std::string pattern = fmt::format("({} a #b) => a", op);
    const Rule rule = ParseRule(pattern).value();
    for (const TermSizes& sizes : validate::AllSizes(rule)) {
      for (int i = 0; i < 50; ++i) {
        const validate::RuleInstance instance(rule, sizes, random);
        ir::Shader shader = instance.BuildShader();
        ASSERT_TRUE(Apply("opt_idiv_const", shader));
        ASSERT_TRUE(Holds(Property::kNoDivision, shader));
        ASSERT_EQ(instance.FindDifference(shader, random), std::nullopt) << op;
      }
    }
  }
}

}  // namespace
}  // namespace shrike::passes

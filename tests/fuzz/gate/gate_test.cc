#include "fuzz/gate/gate.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <csignal>

#include "fuzz/gate/outside_pass.h"

namespace shrike::fuzz {
namespace {

using passes::Pass;
using passes::PassContext;
using ::testing::HasSubstr;

GateReport GateOne(const Pass& pass, GateOptions options = {.count = 25}) {
  options.outside_pass = &pass;
  return RunGate({PassCandidate(std::string(pass.name))}, options);
}

std::string FirstSignature(const GateReport& report) {
  const std::vector<GateFinding>& findings = report.verdicts.at(0).findings;
  return findings.empty() ? "none" : findings[0].finding.signature();
}

TEST(GateTest, AcceptsEveryRegisteredPass) {
  std::vector<Candidate> gated;
  for (const Pass& pass : passes::AllPasses()) gated.push_back(PassCandidate(std::string(pass.name)));
  const GateReport report = RunGate(gated, {.corpus = {"corpus"}, .count = 100, .processes = 2});
  for (const GateVerdict& verdict : report.verdicts)
    EXPECT_TRUE(verdict.accepted()) << verdict.candidate.name << ": " << verdict.Describe();
  for (const GateFinding& found : report.others) ADD_FAILURE() << Describe(found);
}

TEST(GateTest, RejectsTheManualsFirstTryWithADiffAndAWord) {
  const GateReport report = GateOne(OutsidePass(), {.corpus = {"corpus/scripts"}, .count = 100, .processes = 2});
  ASSERT_THAT(FirstSignature(report), HasSubstr("wrong_result/divide_by_shifting/"));
  EXPECT_THAT(Describe(report.verdicts[0].findings[0]),
              ::testing::AllOf(::testing::ContainsRegex("\n- [^\n]* idiv "),
                               ::testing::ContainsRegex("\n\\+ [^\n]* ishr "), HasSubstr("expected")));
}

TEST(GateTest, RejectsAPassThatChangesTooLittle) {
  const Pass idle = {.name = "idle", .run = [](PassContext&) { return false; }};
  const GateVerdict verdict = GateOne(idle).verdicts.at(0);
  EXPECT_FALSE(verdict.accepted());
  EXPECT_THAT(verdict.Describe(), HasSubstr("it changed 0 conclusive inputs of 25"));
}

TEST(GateTest, RecordsItsInputsAndWhatFired) {
  const GateReport report = GateOne(*passes::ParseStep("opt_algebraic")->pass, {.count = 8, .processes = 2});
  const TargetRecord& inputs = report.record.targets.at("gate");
  EXPECT_EQ(inputs.samples.back().inputs, report.verdicts[0].inputs);
  EXPECT_GE(inputs.verdicts.at("pass"), report.verdicts[0].changed);
  EXPECT_GE(Total(report.record.passes.at("opt_algebraic").rules), report.verdicts[0].changed);
  EXPECT_GT(report.verdicts[0].changed, 0);
}

TEST(GateTest, RejectsAPassThatNeverSettles) {
  const auto relabel = [](PassContext& context) { return !(context.shader.info.label += '!').empty(); };
  EXPECT_EQ(FirstSignature(GateOne({.name = "restless", .run = relabel}, {.count = 1})),
            "broken_contract/restless/fixed point");
}

TEST(GateTest, RejectsAPassThatDependsOnHandles) {
  const auto leak = [](PassContext& context) {
    std::string& label = context.shader.info.label;
    return label.empty() && !(label = std::to_string(AllInstrs(context.shader).front().index)).empty();
  };
  EXPECT_EQ(FirstSignature(GateOne({.name = "leaky", .run = leak}, {.count = 1})), "broken_contract/leaky/determinism");
}

TEST(GateTest, SurvivesAPassThatCrashes) {
  const auto crash = [](PassContext&) { return std::raise(SIGSEGV) == 0; };
  EXPECT_EQ(FirstSignature(GateOne({.name = "fragile", .run = crash}, {.count = 1})),
            "crash/fragile/Segmentation fault");
  const GateReport report = GateOne({.name = "fragile", .run = crash}, {.count = 2});
  EXPECT_THAT(report.verdicts.at(0).findings.at(0).reproducer, HasSubstr(R"({"name":"gate","options":["fragile"]})"));
  EXPECT_EQ(report.verdicts[0].findings[0].count, 2);
}

TEST(GateTest, IsDeterministicOnAnyNumberOfProcesses) {
  const Pass& pass = *passes::ParseStep("opt_remove_phis")->pass;
  const GateVerdict one = GateOne(pass, {.seed = 7, .count = 20}).verdicts.at(0);
  EXPECT_GT(one.changed, 0);
  EXPECT_EQ(GateOne(pass, {.seed = 7, .count = 20, .processes = 3}).verdicts.at(0).Describe(), one.Describe());
}

}  // namespace
}  // namespace shrike::fuzz

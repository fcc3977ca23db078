#include "validate/prove/prover.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <string>
#include <vector>

#include "fuzz/gate/gate.h"
#include "oracle/ir/alu.h"
#include "validate/prove/encoding.h"
#include "validate/prove/rule_instance.h"

namespace shrike::validate {
namespace {

using ::testing::HasSubstr;

Proof ProveText(std::string_view text) { return Prove(passes::ParseRule(text).value()); }

// Compares the encoding of `encoded` with the oracle's `op` on edge and random values, and describes a difference.
std::string FindMisencoding(const ir::OpInfo& op, ir::Op encoded) {
  const Encoding z3;
  Random random(1);
  for (int round = 0; round < 300; ++round) {
    const auto [result_bits, bits] = DrawSizes(op, random);
    std::array<uint64_t, 4> values = {};
    std::vector<Z3_ast> operands;
    for (uint32_t i = 0; i < op.num_srcs; ++i) {
      values[i] = DrawValue(bits[i], op.srcs[i].is_float(), random);
      operands.push_back(z3.Number(values[i], bits[i]));
    }
    uint64_t result = 0;
    Z3_get_numeral_uint64(z3.context(), Z3_simplify(z3.context(), z3.Alu(encoded, result_bits, operands)), &result);
    if (result == oracle::flat::Evaluate(op.op, bits[op.op == ir::Op::kBcsel], result_bits, values)) continue;
    return fmt::format("{} {:#x}@{} {:#x} {:#x} gives {:#x}", op.name, values[0], bits[0], values[1], values[2],
                       result);
  }
  return "";
}

TEST(Encoding, AgreesWithTheOracleOnEveryOp) {
  for (const ir::OpInfo& op : ir::AllOps()) {
    if (op.kind != ir::OpKind::kAlu || IsVec(op.op) || op.is(ir::op_property::kApproximate)) continue;
    EXPECT_EQ(FindMisencoding(op, op.op), "");
  }
  EXPECT_NE(FindMisencoding(Info(ir::Op::kIrem), ir::Op::kImod), "");
}

TEST(Prover, ProvesEveryRuleAtSomeSize) {
  size_t rules = 0;
  for (const NamedRules& named : AllRuleTables()) {
    for (const passes::Rule& rule : named.table.rules()) {
      const Proof proof = Prove(rule, Effort::kQuick);
      EXPECT_NE(proof.extent, Proof::Extent::kNothing) << rule.text << ": " << proof.counterexample;
      ++rules;
    }
  }
  EXPECT_GE(rules, 300);
}

TEST(Prover, RefutesWrongRules) {
  const std::pair<std::string_view, std::string_view> wrong_rules[] = {
      {"(ilt (iabs a) 0) => false", "with a = 0x80@8, the pattern is 0x1@1 and the replacement 0x0@1"},
      {"(iand a 0xffffffff) => a", "@64"},
      {"(ishl (ishl a #b) #c) => (ishl a (iadd b c))", "with"},
      {"(umin a b) => a if (uge (uhi b) (uhi a))", "(uhi b) = "},
      {"(iand a b) => a if (ieq (ior (zeros a) (ones b)) -1)", "the replacement undefined"},
      {"(bcsel a b c) => (iadd (imul b (b2i a)) (imul c (b2i (inot a))))", "the replacement undefined"},
      {"nan (fadd a 0.0) => a", "a = 0x8000@16"},
      {"zero (fmul a 1.0) => a", "the pattern is 0x7e00@16"},
      {"round (fsub a (fadd a b)) => b", "in real numbers"},
  };
  for (const auto& [text, counterexample] : wrong_rules) {
    EXPECT_THAT(ProveText(text).counterexample, HasSubstr(counterexample)) << text;
  }
}

TEST(Prover, SaysHowFarItGot) {
  EXPECT_EQ(ProveText("(ishl (ushr a #b) b) => (iand a (ishl -1 b))").Describe(), "every size");
  EXPECT_EQ(ProveText("(irem a (ineg b)) => (irem a b)").Describe(), "up to 8 bits");
  EXPECT_EQ(ProveText("round (fdiv a b) => (fmul a (frcp b))").Describe(), "real numbers");
}

TEST(WrongRule, IsRejectedByTheProverAndByTheGate) {
  static constexpr std::string_view kWrong = "(ixor a b) => (ior a b)";
  EXPECT_THAT(ProveText(kWrong).counterexample, HasSubstr("with a = 0x1@1, b = 0x1@1, the pattern is 0x0@1"));

  const auto run = [](passes::PassContext& context) {
    static const passes::RuleSet kRules = [] {
      const std::span<const passes::Rule> ours = AllRuleTables()[0].table.rules();
      std::vector<passes::Rule> rules(ours.begin(), ours.end());
      rules.insert(rules.begin(), passes::ParseRule(kWrong).value());
      return passes::RuleSet(std::move(rules));
    }();
    return ApplyRules(context, kRules);
  };
  const passes::Pass pass = {.name = "with_wrong_rule", .run = run};
  const fuzz::GateVerdict verdict =
      fuzz::RunGate({fuzz::PassCandidate("with_wrong_rule")}, {.outside_pass = &pass, .count = 40}).verdicts.at(0);
  EXPECT_FALSE(verdict.accepted());
  ASSERT_EQ(verdict.findings.size(), 1);
  EXPECT_EQ(verdict.findings[0].finding.signature(), fmt::format("wrong_result/with_wrong_rule/{}", kWrong));
}

}  // namespace
}  // namespace shrike::validate

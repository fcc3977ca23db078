// `./dev prove [RULE...]`. It lists each rule that is not proved at every size, after testing it against the oracle.
#include <fmt/format.h>

#include <cstdio>
#include <map>
#include <span>
#include <string>

#include "validate/prove/prover.h"
#include "validate/prove/rule_instance.h"

namespace shrike::validate {
namespace {

using Tally = std::map<std::string, int>;

void ProveTable(const passes::RuleSet& table, Tally& tally) {
  for (const passes::Rule& rule : table.rules()) {
    const Proof proof = Prove(rule);
    const bool complete = proof.extent == Proof::Extent::kEverySize;
    const std::string fault = complete || !proof.counterexample.empty() ? proof.counterexample : TryRule(rule, table);
    const std::string verdict = fault.empty() ? proof.Describe() : "wrong";
    ++tally[verdict];
    if (!complete) fmt::print("{:<14} {}\n", verdict + ":", rule.text);
    if (!fault.empty()) fmt::print("{:<14} {}\n", "", fault);
    std::fflush(stdout);
  }
}

int ProveLines(std::span<char*> lines) {
  Tally tally;
  for (const char* line : lines) {
    const Result<passes::Rule> rule = passes::ParseRule(line);
    if (!rule) {
      fmt::print(stderr, "prove: {}: {}\n", line, rule.error().message);
      return 2;
    }
    ProveTable(passes::RuleSet({*rule}), tally);
  }
  if (lines.empty()) {
    for (const NamedRules& rules : AllRuleTables()) ProveTable(rules.table, tally);
  }
  for (const auto& [verdict, count] : tally) fmt::print("{:5} {}\n", count, verdict);
  return tally.contains("wrong") ? 1 : 0;
}

}  // namespace
}  // namespace shrike::validate

int main(int argc, char** argv) { return shrike::validate::ProveLines({argv + 1, argv + argc}); }

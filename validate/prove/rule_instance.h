// A shader that computes the pattern of a rule, so that the rule can be judged by running it.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "compiler/ir/shader.h"
#include "compiler/passes/algebraic/rule_set.h"
#include "runtime/base/random.h"
#include "runtime/device/case.h"

namespace shrike::validate {

// An edge or a random value.
uint64_t DrawValue(uint32_t bits, bool is_float, Random& random);

struct AluSizes {
  uint32_t result = 0;
  std::array<uint32_t, 4> operands = {};
};
AluSizes DrawSizes(const ir::OpInfo& op, Random& random);

// Every way to give the rule's terms their sizes. The first is the narrowest.
std::vector<passes::TermSizes> AllSizes(const passes::Rule& rule);

// Applies the rule to instances of every size, and runs them through the oracle. Also requires that `table` picks it
// for some. Describes what is wrong with it, or gives nothing.
std::string TryRule(const passes::Rule& rule, const passes::RuleSet& table);

class RuleInstance {
 public:
  // Draws the constants, which need not meet the rule's conditions.
  RuleInstance(const passes::Rule& rule, const passes::TermSizes& sizes, Random& random);

  ir::Shader BuildShader(bool exact = false) const;

  // Runs the pattern and `rewritten` on edge, random and undefined values. Describes a difference that the rule's
  // licences do not allow.
  std::optional<std::string> FindDifference(const ir::Shader& rewritten, Random& random) const;

 private:
  struct Variable {
    uint32_t number = 0;
    uint32_t bits = 0;
    std::optional<uint64_t> constant;
    // A variable that conditions ask about is one of two values, so that it has a range.
    std::optional<std::array<uint64_t, 2>> choices = {};
  };

  uint64_t Draw(uint32_t bits, Random& random) const;
  Case MakeCase(Random& random) const;
  bool IsLicensed(const Bytes& before, const Bytes& after, uint32_t lane) const;

  const passes::Rule& rule_;
  passes::TermSizes sizes_;
  bool has_floats_ = false;
  std::vector<Variable> variables_;
};

}  // namespace shrike::validate

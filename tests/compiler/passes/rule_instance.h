// A shader that computes the pattern of a rule, so that the rule can be judged by running it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compiler/ir/shader.h"
#include "compiler/passes/algebraic/rule.h"
#include "runtime/base/random.h"
#include "runtime/device/case.h"

namespace shrike::passes {

// Every way to give the pattern's terms their sizes.
std::vector<TermSizes> AllSizes(const Rule& rule);

class RuleInstance {
 public:
  // Draws the constants, which need not meet the rule's conditions.
  RuleInstance(const Rule& rule, const TermSizes& sizes, Random& random);

  ir::Shader BuildShader(bool exact = false) const;

  // Runs the pattern and `rewritten` on edge, random and undefined values. Describes a difference that the rule's
  // licences do not allow.
  std::optional<std::string> FindDifference(const ir::Shader& rewritten, Random& random) const;

 private:
  struct Variable {
    uint32_t number = 0;
    uint32_t bits = 0;
    std::optional<uint64_t> constant;
  };

  uint64_t Draw(uint32_t bits, Random& random) const;
  Case MakeCase(Random& random) const;
  bool IsLicensed(const Bytes& before, const Bytes& after, uint32_t lane) const;

  const Rule& rule_;
  TermSizes sizes_;
  bool has_floats_ = false;
  std::vector<Variable> variables_;
};

}  // namespace shrike::passes

// Rules, indexed so that the few that may match an instruction are found without looking at the others.
#pragma once

#include <compare>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "compiler/ir/shader.h"
#include "compiler/passes/algebraic/rule.h"
#include "compiler/passes/context.h"

namespace shrike::passes {

// A rule's pattern, with one order chosen for the operands of each commutative op.
struct Variant {
  uint32_t rule = 0;
  // A bit for each term whose first two operands change places.
  uint64_t swaps = 0;

  auto operator<=>(const Variant&) const = default;

  // The operand of the term `index` that stands for an instruction's source.
  uint32_t OperandFor(TermIndex index, uint32_t source) const {
    return source < 2 ? source ^ (swaps >> index & 1) : source;
  }
};

class RuleSet {
 public:
  // Where several rules match, the first wins.
  explicit RuleSet(std::vector<Rule> rules);
  // From tables of ours, in which a malformed rule fails a check.
  static RuleSet FromTables(std::span<const std::string_view> tables);

  std::span<const Rule> rules() const { return rules_; }

  // Gives, in order, the variants that have ops and constants in the same places as the expression at `root`.
  void FindCandidates(const ir::Shader& shader, ir::Value root, std::vector<Variant>& found) const;

 private:
  // Position 0, the root, stands for no node.
  struct Node {
    // The next node by the op of the next value, where `const` stands for any constant. Sorted.
    std::vector<std::pair<ir::Op, uint32_t>> by_op;
    // The next node whatever that value is.
    uint32_t any = 0;
    std::vector<Variant> variants;
  };
  struct Search;

  uint32_t Insert(uint32_t node, Variant variant, TermIndex index);

  std::vector<Rule> rules_;
  std::vector<Node> nodes_;
};

// Rewrites the shader in one sweep, which also visits what the rules make. Preserves dominance.
bool ApplyRules(PassContext& context, const RuleSet& rules);

}  // namespace shrike::passes

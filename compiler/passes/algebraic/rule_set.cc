// A discrimination tree (McCune, "Experiments with Discrimination-Tree Indexing and Path Indexing for Term Retrieval").
// Each variant of each pattern is spelled out in preorder, and the spellings share a trie. A search follows, at each
// value, both the edge of its op and the edge that skips it. The commonest literals have edges of their own.
#include "compiler/passes/algebraic/rule_set.h"

#include <algorithm>
#include <array>
#include <ranges>

#include "compiler/ir/query.h"
#include "compiler/passes/common/scalar.h"

namespace shrike::passes {
namespace {

using ir::Op;
using Edge = std::pair<Op, uint32_t>;

// The keys of the literals -1, 0 and 1 come after those of all ops.
constexpr Op LiteralKey(int64_t literal) { return static_cast<Op>(UINT16_MAX - 1 + literal); }
constexpr bool HasLiteralKey(int64_t literal) { return literal >= -1 && literal <= 1; }

Op KeyOf(const Term& term) {
  const auto literal = static_cast<int64_t>(term.number);
  if (term.kind == Term::Kind::kInteger && HasLiteralKey(literal)) return LiteralKey(literal);
  return term.constant ? Op::kConst : term.op;
}

// Whether the value may be that literal. Only a plain scalar is ruled out here.
bool MayBeLiteral(const ir::Instr& value, Op key) {
  if (value.op != Op::kConst || value.shape.components != 1 || value.shape.bits == 1) return true;
  const int64_t number = ir::SignExtend(value.constant[0], value.shape.bits);
  return HasLiteralKey(number) && LiteralKey(number) == key;
}

uint64_t CommutativeTerms(const Rule& rule) {
  uint64_t terms = 0;
  for (TermIndex index = 0; index < rule.replacement; ++index) {
    const Term& term = rule.terms[index];
    if (term.kind == Term::Kind::kOp && Info(term.op).is(ir::op_property::kCommutative)) terms |= uint64_t{1} << index;
  }
  return terms;
}

}  // namespace

struct RuleSet::Search {
  // The values that remain to be visited, as a list on the call stack.
  struct Pending {
    ir::Value value;
    const Pending* next;
  };

  const std::vector<Node>& nodes;
  const ir::Shader& shader;
  std::vector<Variant>& found;

  void Visit(const Node& node, const Pending* pending) const {
    if (pending == nullptr) {
      for (const Variant& variant : node.variants) found.push_back(variant);
      return;
    }
    if (node.any != 0) Visit(nodes[node.any], pending->next);
    if (node.by_op.empty()) return;

    // A move may carry constants.
    const ir::Instr& instr = shader[pending->value];
    const Op op = IsMove(instr.op) ? Op::kConst : instr.op;
    for (const auto& [key, next] : std::views::reverse(node.by_op)) {
      if (op != Op::kConst || key < LiteralKey(-1)) break;
      if (MayBeLiteral(instr, key)) Visit(nodes[next], pending->next);
    }
    const auto edge = std::ranges::find_if(node.by_op, [&](const Edge& other) { return other.first >= op; });
    if (edge == node.by_op.end() || edge->first != op) return;
    std::array<Pending, 4> sources;
    const Pending* rest = pending->next;
    for (uint32_t i = op == Op::kConst ? 0 : instr.num_srcs; i-- > 0; rest = &sources[i]) {
      sources[i] = {shader[instr.src_id(i)].value, rest};
    }
    Visit(nodes[edge->second], rest);
  }
};

RuleSet::RuleSet(std::vector<Rule> rules) : rules_(std::move(rules)), nodes_(1) {
  for (uint32_t rule = 0; rule < rules_.size(); ++rule) {
    const uint64_t commutative = CommutativeTerms(rules_[rule]);
    // Every subset of those terms.
    Variant variant{.rule = rule};
    do {
      const uint32_t leaf = Insert(0, variant, 0);
      nodes_[leaf].variants.push_back(variant);
      variant.swaps = (variant.swaps - commutative) & commutative;
    } while (variant.swaps != 0);
  }
}

RuleSet RuleSet::FromTables(std::span<const std::string_view> tables) {
  std::vector<Rule> rules;
  for (const std::string_view table : tables) {
    Result<std::vector<Rule>> parsed = ParseRules(table);
    SHRIKE_CHECK(parsed, "{}", parsed.error().message);
    std::ranges::move(*parsed, std::back_inserter(rules));
  }
  return RuleSet(std::move(rules));
}

// Spells one term from `node` on, and returns the node where it ends.
uint32_t RuleSet::Insert(uint32_t node, Variant variant, TermIndex index) {
  const Term& term = rules_[variant.rule].terms[index];
  uint32_t* link = &nodes_[node].any;
  if (term.kind == Term::Kind::kOp || term.constant) {
    const Op op = KeyOf(term);
    std::vector<Edge>& edges = nodes_[node].by_op;
    auto edge = std::ranges::lower_bound(edges, op, {}, &Edge::first);
    if (edge == edges.end() || edge->first != op) edge = edges.insert(edge, {op, 0});
    link = &edge->second;
  }
  if (*link == 0) *link = nodes_.size();
  node = *link;
  if (node == nodes_.size()) nodes_.emplace_back();
  for (uint32_t i = 0; i < term.children().size(); ++i) {
    node = Insert(node, variant, term.operands[variant.OperandFor(index, i)]);
  }
  return node;
}

void RuleSet::FindCandidates(const ir::Shader& shader, ir::Value root, std::vector<Variant>& found) const {
  found.clear();
  const Search::Pending pending{root, nullptr};
  Search{nodes_, shader, found}.Visit(nodes_[0], &pending);
  std::ranges::sort(found);
}

}  // namespace shrike::passes

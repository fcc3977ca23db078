// Matching one variant of a rule, and building its replacement. A vector instruction matches if all its components do,
// each through the swizzles on the way down, so constants may differ from one component to the next.
#include <algorithm>
#include <array>
#include <bit>
#include <vector>

#include "compiler/analysis/value_ranges.h"
#include "compiler/ir/builder.h"
#include "compiler/ir/float_bits.h"
#include "compiler/ir/fold.h"
#include "compiler/ir/walk.h"
#include "compiler/passes/algebraic/rule_set.h"
#include "compiler/passes/common/scalar.h"

namespace shrike::passes {
namespace {

using ir::InstrId;
using ir::Op;
using ir::Operand;
using Kind = Term::Kind;

bool HasUses(const ir::Shader& shader, ir::Value value, Term::Uses uses) {
  if (uses != Term::Uses::kSummed) return uses == Term::Uses::kAny || shader.has_one_use(value);
  // A product with many uses is cheaper computed once. The bound also keeps the pass linear.
  constexpr uint32_t kMaxSums = 8;
  uint32_t sums = 0;
  return std::ranges::all_of(Uses(shader, value), [&](ir::SrcId use) {
    const ir::Instr& user = shader[shader[use].user];
    return (user.op == Op::kFadd || user.op == Op::kFsub) && !user.attrs.exact && ++sums <= kMaxSums;
  });
}

// clang-format off
uint64_t FactBits(Fact fact, const analysis::ValueRange& range) {
  const auto& [integer, real] = range;
  switch (fact) {
    case Fact::kUlo: return integer.low;
    case Fact::kUhi: return integer.high;
    case Fact::kIlo: return integer.signed_low & ir::BitMask(integer.bits);
    case Fact::kIhi: return integer.signed_high & ir::BitMask(integer.bits);
    case Fact::kZeros: return integer.zeros;
    case Fact::kOnes: return integer.ones;
    case Fact::kFlo: return ir::EncodeFloat(real.low, integer.bits);
    case Fact::kFhi: return ir::EncodeFloat(real.high, integer.bits);
    case Fact::kWhole: return real.whole;
    case Fact::kNumber: return real.number;
  }
  SHRIKE_FAIL("no such fact");
}
// clang-format on

class Application {
 public:
  Application(ir::Shader& shader, analysis::ValueRanges& ranges, const Rule& rule, Variant variant, InstrId root)
      : shader_(shader),
        ranges_(ranges),
        rule_(rule),
        variant_(variant),
        root_(root),
        components_(shader.shape(root).components) {}

  bool Matches() {
    if (!Match(0, {root_, ir::kIdentitySwizzle, components_}) || (exact_ && rule_.licences != 0)) return false;
    for (size_t index = rule_.replacement; index < rule_.terms.size(); ++index)
      sizes_[index] = rule_.terms[index].sizes;
    return std::ranges::all_of(rule_.conditions, [&](TermIndex condition) {
      return AllComponents([&](uint32_t component) { return Evaluate(condition, component) != 0; });
    });
  }

  // Adds the new ALU instructions to `made`.
  ir::Value BuildReplacement(std::vector<InstrId>& made) const {
    ir::Builder builder = ir::Builder::Replacing(shader_, root_);
    builder.exact = exact_;
    return builder.Materialize(Build(builder, rule_.replacement, made));
  }

 private:
  bool AllComponents(const auto& holds) const {
    for (uint32_t component = 0; component < components_; ++component) {
      if (!holds(component)) return false;
    }
    return true;
  }

  bool Match(TermIndex index, Operand operand) {
    const Term& term = rule_.terms[index];
    const uint8_t bits = shader_.shape(operand.value).bits;
    uint8_t& size = sizes_[term.size_class];
    if (size != 0 ? size != bits : (rule_.terms[term.size_class].sizes & bits) == 0) return false;
    size = bits;
    if (term.kind == Kind::kOp) return MatchOp(index, operand);
    if (term.kind == Kind::kVariable) return MatchVariable(term, operand);
    const uint64_t literal = LiteralBits(rule_, term, sizes_);
    return AllComponents([&](uint32_t component) { return ResolveConstant(shader_, operand, component) == literal; });
  }

  // The index has seen to it that the op is right.
  bool MatchOp(TermIndex index, Operand operand) {
    const Term& term = rule_.terms[index];
    if (!HasUses(shader_, operand.value, term.uses)) return false;
    exact_ |= shader_[operand.value].attrs.exact;
    for (uint32_t i = 0; i < term.children().size(); ++i) {
      const ir::Src& src = shader_.src(operand.value, i);
      const Operand source(src.value, Compose(src.swizzle, operand.swizzle), components_);
      if (!Match(term.operands[variant_.OperandFor(index, i)], source)) return false;
    }
    return true;
  }

  // In a register: a word that is stored byte by byte is slow to read back.
  ir::Swizzle Compose(const ir::Swizzle& source, const ir::Swizzle& read) const {
    uint32_t packed = 0;
    for (uint32_t c = 0; c < components_; ++c) packed |= uint32_t{source[read[c]]} << (8 * c);
    return std::bit_cast<ir::Swizzle>(packed);
  }

  bool MatchVariable(const Term& term, Operand operand) {
    Operand& bound = variables_[term.number];
    if (!bound.value) {
      bound = operand;
      if (!term.constant) return true;
    }
    return AllComponents([&](uint32_t component) {
      if (!term.constant) return Resolve(shader_, operand, component) == Resolve(shader_, bound, component);
      const std::optional<uint64_t> value = ResolveConstant(shader_, operand, component);
      return value && value == ResolveConstant(shader_, bound, component);
    });
  }

  uint32_t SizeOf(TermIndex index) const { return sizes_[rule_.terms[index].size_class]; }

  // One component of a constant term.
  uint64_t Evaluate(TermIndex index, uint32_t component) const {
    const Term& term = rule_.terms[index];
    if (term.kind == Kind::kVariable) return *ResolveConstant(shader_, variables_[term.number], component);
    if (term.kind == Kind::kFact) {
      const Operand& variable = variables_[rule_.terms[term.operands[0]].number];
      return FactBits(term.fact, ranges_.Of(variable.value, variable.swizzle[component]));
    }
    if (term.kind != Kind::kOp) return LiteralBits(rule_, term, sizes_);
    std::array<ir::FoldOperand, 4> operands;
    std::ranges::transform(term.children(), operands.begin(),
                           [&](TermIndex child) { return ir::FoldOperand{Evaluate(child, component), SizeOf(child)}; });
    return FoldAlu(term.op, SizeOf(index), std::span(operands).first(term.children().size()));
  }

  Operand Build(ir::Builder& builder, TermIndex index, std::vector<InstrId>& made) const {
    const Term& term = rule_.terms[index];
    if (term.kind == Kind::kVariable) return variables_[term.number];
    if (term.constant) {
      ir::Constant constant = {};
      for (uint32_t c = 0; c < components_; ++c) constant[c] = Evaluate(index, c);
      return builder.Const({SizeOf(index), components_}, constant);
    }
    std::array<Operand, 4> operands;
    for (size_t i = 0; i < term.children().size(); ++i) operands[i] = Build(builder, term.operands[i], made);
    return made.emplace_back(builder.Alu(term.op, std::span(operands).first(term.children().size()), SizeOf(index)));
  }

  ir::Shader& shader_;
  analysis::ValueRanges& ranges_;
  const Rule& rule_;
  Variant variant_;
  InstrId root_;
  uint32_t components_;
  // Whether any matched instruction is.
  bool exact_ = false;
  TermSizes sizes_ = {};
  std::array<Operand, kMaxVariables> variables_;
};

// Erases an unused instruction and the arithmetic that only it used, so that `once` counts no dead use.
void EraseDeadTree(ir::Shader& shader, InstrId root) {
  std::vector<InstrId> pending = {root};
  while (!pending.empty()) {
    const InstrId id = pending.back();
    pending.pop_back();
    if (!shader.alive(id) || shader.has_uses(id)) continue;
    if (shader[id].kind() != ir::OpKind::kAlu && shader[id].op != Op::kConst) continue;
    for (uint32_t i = 0; i < shader[id].num_srcs; ++i) pending.push_back(shader.operand(id, i));
    shader.Erase(id);
  }
}

}  // namespace

bool ApplyRules(PassContext& context, const RuleSet& rules) {
  ir::Shader& shader = context.shader;
  std::vector<InstrId> pending = AllInstrs(shader);
  std::ranges::reverse(pending);
  // Rules that undo each other cannot make the pass hang.
  const size_t max_rewrites = 16 * pending.size();
  size_t rewrites = 0;
  analysis::ValueRanges ranges(shader);
  std::vector<Variant> candidates;
  while (!pending.empty() && rewrites < max_rewrites) {
    const InstrId id = pending.back();
    pending.pop_back();
    if (!shader.alive(id) || shader[id].kind() != ir::OpKind::kAlu) continue;
    rules.FindCandidates(shader, id, candidates);
    for (const Variant variant : candidates) {
      const Rule& rule = rules.rules()[variant.rule];
      Application application(shader, ranges, rule, variant, id);
      if (!application.Matches() || !context.MayRewrite(rule.text, rule.licences != 0)) continue;
      std::vector<InstrId> made;
      shader.ReplaceUses(id, application.BuildReplacement(made));
      EraseDeadTree(shader, id);
      pending.insert(pending.end(), made.rbegin(), made.rend());
      ++rewrites;
      break;
    }
  }
  return rewrites != 0;
}

}  // namespace shrike::passes

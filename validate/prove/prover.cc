// Asks Z3 for inputs that meet a rule's conditions and on which its sides differ, at one set of sizes after another
// from the narrowest, until Z3 runs out of steps. As in Alive (Lopes et al., "Provably Correct Peephole Optimizations
// with Alive"), any variable may be undefined, and the replacement must be defined wherever the pattern is.
#include "validate/prove/prover.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <map>

#include "compiler/passes/algebraic/algebraic.h"
#include "validate/prove/encoding.h"
#include "validate/prove/rule_instance.h"

namespace shrike::validate {
namespace {

using ir::Op;
using passes::Fact;
using passes::Rule;
using passes::Term;
using passes::TermIndex;
using passes::TermSizes;

// Z3's steps for one query.
constexpr unsigned kGlanceSteps = 20'000;
constexpr unsigned kFloatSteps = 300'000;
constexpr unsigned kIntegerSteps = 1'500'000;
constexpr unsigned kLastResortSteps = 5'000'000;

constexpr std::array kShiftingOps = {Op::kIshl, Op::kIshr, Op::kUshr, Op::kUbfe, Op::kIbfe, Op::kBfi};

std::string VariableName(const Term& variable) { return {static_cast<char>('a' + variable.number)}; }

class Solver {
 public:
  // `tactics` run one after another, after a simplifier that multiplies sums out. The context frees them.
  Solver(Z3_context c, std::initializer_list<const char*> tactics) : c_(c) {
    Z3_params_inc_ref(c, params_ = Z3_mk_params(c));
    for (const char* name : {"som", "bv_sort_ac"}) Z3_params_set_bool(c, params_, Z3_mk_string_symbol(c, name), true);
    Z3_tactic_inc_ref(c, tactic_ = Z3_mk_tactic(c, "simplify"));
    Z3_tactic_inc_ref(c, tactic_ = Z3_tactic_using_params(c, tactic_, params_));
    for (const char* name : tactics) {
      const Z3_tactic next = Z3_mk_tactic(c, name);
      Z3_tactic_inc_ref(c, next);
      Z3_tactic_inc_ref(c, tactic_ = Z3_tactic_and_then(c, tactic_, next));
    }
    Z3_params_inc_ref(c, params_ = Z3_mk_params(c));
  }

  Z3_lbool Satisfy(Z3_ast formula, unsigned steps) {
    Z3_params_set_uint(c_, params_, Z3_mk_string_symbol(c_, "rlimit"), steps);
    const Z3_solver solver = Z3_mk_solver_from_tactic(c_, tactic_);
    Z3_solver_inc_ref(c_, solver);
    Z3_solver_set_params(c_, solver, params_);
    Z3_solver_assert(c_, solver, formula);
    const Z3_lbool answer = Z3_solver_check(c_, solver);
    if (answer == Z3_L_TRUE) Z3_model_inc_ref(c_, model_ = Z3_solver_get_model(c_, solver));
    Z3_solver_dec_ref(c_, solver);
    return answer;
  }

  // In the last solution.
  Z3_ast ValueOf(Z3_ast term) const {
    Z3_model_eval(c_, model_, term, /*model_completion=*/true, &term);
    return term;
  }

 private:
  Z3_context c_;
  Z3_tactic tactic_ = nullptr;
  Z3_params params_ = nullptr;
  Z3_model model_ = nullptr;
};

// That a rule fails at one set of sizes.
class Failure {
 public:
  Failure(const Encoding& z3, const Rule& rule, const TermSizes& sizes)
      : z3_(z3), rule_(rule), sizes_(sizes), no_(z3.Number(0, 1)), failure_(Not(no_)) {
    before_ = Encode(0);
    after_ = Encode(rule.replacement);
    for (const TermIndex condition : rule.conditions) Require(Encode(condition).bits);
    Require(Not(before_.undefined));
    Require(Or(after_.undefined, And(z3.Alu(Op::kIne, before_.bits, after_.bits), Not(IsLicensed()))));
  }

  // What Z3 cannot answer at a glance, it is asked for each value of the first shift count or select's condition.
  Z3_lbool Find(Solver& solver, unsigned steps) const {
    const Z3_context c = z3_.context();
    const Z3_ast formula = z3_.IsSet(failure_);
    const Z3_lbool answer = solver.Satisfy(formula, split_ == nullptr ? steps : kGlanceSteps);
    if (answer != Z3_L_UNDEF || split_ == nullptr || steps == kGlanceSteps) return answer;
    for (uint64_t i = 0; i < uint64_t{1} << z3_.Size(split_); ++i) {
      const Z3_ast value = z3_.Number(i, z3_.Size(split_));
      const Z3_ast parts[] = {Z3_mk_eq(c, split_, value), Z3_substitute(c, formula, 1, &split_, &value)};
      if (const Z3_lbool found = solver.Satisfy(Z3_mk_and(c, 2, parts), steps); found != Z3_L_FALSE) return found;
    }
    return Z3_L_FALSE;
  }

  std::string Describe(const Solver& solver) const {
    const auto show = [&](Symbolic value) {
      const auto read = [&](Z3_ast term) {
        uint64_t number = 0;
        Z3_get_numeral_uint64(z3_.context(), solver.ValueOf(term), &number);
        return number;
      };
      return read(value.undefined) != 0 ? "undefined" : fmt::format("{:#x}@{}", read(value.bits), z3_.Size(value.bits));
    };
    std::string text = "with";
    for (const auto& [name, value] : unknowns_) text += fmt::format(" {} = {},", name, show(value));
    return fmt::format("{} the pattern is {} and the replacement {}", text, show(before_), show(after_));
  }

 private:
  struct Symbolic {
    Z3_ast bits = nullptr;
    Z3_ast undefined = nullptr;
  };

  Z3_ast Not(Z3_ast a) const { return z3_.Alu(Op::kInot, a); }
  Z3_ast And(Z3_ast a, Z3_ast b) const { return z3_.Alu(Op::kIand, a, b); }
  Z3_ast Or(Z3_ast a, Z3_ast b) const { return z3_.Alu(Op::kIor, a, b); }
  void Require(Z3_ast bit) {
    const Z3_ast both[] = {z3_.IsSet(failure_), z3_.IsSet(bit)};
    failure_ = z3_.Bit(Z3_mk_and(z3_.context(), 2, both));
  }

  Symbolic Encode(TermIndex index) {
    const Term& term = rule_.terms[index];
    const uint32_t bits = sizes_[term.size_class];
    if (term.kind == Term::Kind::kOp) return EncodeOp(term, bits);
    if (term.kind == Term::Kind::kFloat) return {z3_.FloatNumber(term.real, bits), no_};
    if (term.kind == Term::Kind::kVariable) {
      const std::string name = VariableName(term);
      return unknowns_[name] = {z3_.Unknown(name, bits), term.constant ? no_ : z3_.Unknown(name + " undefined", 1)};
    }
    if (term.kind != Term::Kind::kFact) return {z3_.Number(LiteralBits(rule_, term, sizes_), bits), no_};
    const std::string name = fmt::format("({} {})", passes::kFactNames[static_cast<size_t>(term.fact)],
                                         VariableName(rule_.terms[term.operands[0]]));
    const Symbolic variable = Encode(term.operands[0]);
    const Z3_ast fact = z3_.Unknown(name, bits);
    Require(Or(variable.undefined, IsTrueOf(term.fact, fact, variable.bits)));
    return unknowns_[name] = {fact, no_};
  }

  Symbolic EncodeOp(const Term& term, uint32_t bits) {
    std::vector<Symbolic> operands;
    std::vector<Z3_ast> values;
    Z3_ast undefined = no_;
    for (const TermIndex child : term.children()) {
      values.push_back(operands.emplace_back(Encode(child)).bits);
      undefined = Or(undefined, operands.back().undefined);
    }
    if (split_ == nullptr) split_ = CaseOf(term, values);
    if (term.op == Op::kBcsel) {
      const std::array sides = {values[0], operands[1].undefined, operands[2].undefined};
      undefined = Or(operands[0].undefined, z3_.Alu(Op::kBcsel, 1, sides));
    } else if (bits == 1 && (term.op == Op::kIand || term.op == Op::kIor)) {
      // Either Boolean may decide the result alone.
      for (const Symbolic& operand : operands) {
        undefined = And(undefined, Or(operand.undefined, term.op == Op::kIand ? operand.bits : Not(operand.bits)));
      }
    }
    return {z3_.Alu(term.op, bits, values), undefined};
  }

  Z3_ast CaseOf(const Term& term, std::span<const Z3_ast> values) const {
    if (term.op == Op::kBcsel) return values[0];
    const bool shifts = std::ranges::count(kShiftingOps, term.op) != 0;
    const Z3_ast count = shifts ? values[term.op == Op::kBfi ? 2 : 1] : no_;
    return Z3_is_numeral_ast(z3_.context(), count) ? nullptr : z3_.ShiftCount(count, z3_.Size(values[0]));
  }

  // clang-format off
  Z3_ast IsTrueOf(Fact fact, Z3_ast claim, Z3_ast value) const {
    const auto unless_nan = [&](Z3_ast bit) { return Or(z3_.Alu(Op::kFneu, value, value), bit); };
    switch (fact) {
      case Fact::kUlo: return z3_.Alu(Op::kUge, value, claim);
      case Fact::kUhi: return z3_.Alu(Op::kUge, claim, value);
      case Fact::kIlo: return z3_.Alu(Op::kIge, value, claim);
      case Fact::kIhi: return z3_.Alu(Op::kIge, claim, value);
      case Fact::kZeros: return z3_.Alu(Op::kIeq, And(Not(value), claim), claim);
      case Fact::kOnes: return z3_.Alu(Op::kIeq, And(value, claim), claim);
      case Fact::kFlo: return unless_nan(z3_.Alu(Op::kFge, value, claim));
      case Fact::kFhi: return unless_nan(z3_.Alu(Op::kFge, claim, value));
      case Fact::kWhole: return Or(Not(claim), unless_nan(z3_.Alu(Op::kFeq, z3_.Alu(Op::kFfloor, value), value)));
      case Fact::kNumber: return Or(Not(claim), z3_.Alu(Op::kFeq, value, value));
    }
    SHRIKE_FAIL("no such fact");
  }
  // clang-format on

  // `nan` covers the pattern's variables and its result, which is less than it allows.
  Z3_ast IsLicensed() {
    Z3_ast licensed = no_;
    const bool gives_float = Info(rule_.terms[0].op).result.is_float();
    if ((rule_.licences & passes::licence::kZero) != 0 && gives_float) {
      licensed = z3_.Alu(Op::kFeq, before_.bits, after_.bits);
    }
    if ((rule_.licences & passes::licence::kNan) == 0) return licensed;
    const auto excuse = [&](Z3_ast value) {
      const Z3_ast infinity = z3_.FloatNumber(INFINITY, z3_.Size(value));
      licensed = Or(licensed, z3_.Alu(Op::kUge, z3_.Alu(Op::kFabs, value), infinity));
    };
    if (gives_float) excuse(before_.bits);
    for (const Term& term : std::span(rule_.terms).first(rule_.replacement)) {
      for (size_t i = 0; i < term.children().size(); ++i) {
        const bool is_variable = rule_.terms[term.operands[i]].kind == Term::Kind::kVariable;
        if (is_variable && Info(term.op).srcs[i].is_float()) excuse(Encode(term.operands[i]).bits);
      }
    }
    return licensed;
  }

  const Encoding& z3_;
  const Rule& rule_;
  const TermSizes& sizes_;
  Z3_ast no_;
  Z3_ast failure_;
  Z3_ast split_ = nullptr;
  Symbolic before_;
  Symbolic after_;
  std::map<std::string, Symbolic> unknowns_;
};

// A term in exact arithmetic. Other ops than these are unknowns, which depend on their operands alone.
// clang-format off
Z3_ast EncodeReal(Z3_context c, const Rule& rule, TermIndex index, std::vector<Z3_ast>& requirements) {
  const Term& term = rule.terms[index];
  const Z3_sort sort = Z3_mk_real_sort(c);
  const auto unknown = [&](const std::string& name) { return Z3_mk_const(c, Z3_mk_string_symbol(c, name.c_str()), sort); };
  const auto of = [&](std::string_view name, std::span<const Z3_ast> operands) {
    std::string text(name);
    for (const Z3_ast operand : operands) text += fmt::format(" {}", Z3_get_ast_id(c, operand));
    return unknown(text);
  };
  const auto inverse = [&](Z3_ast divisor) {
    const Z3_ast factors[] = {of("frcp", {&divisor, 1}), divisor};
    requirements.push_back(Z3_mk_eq(c, Z3_mk_mul(c, 2, factors), Z3_mk_int(c, 1, sort)));
    return factors[0];
  };
  if (term.kind == Term::Kind::kVariable) return unknown(VariableName(term));
  if (term.kind == Term::Kind::kFloat && std::isfinite(term.real)) return Z3_mk_numeral(c, fmt::format("{:.40f}", term.real).c_str(), sort);
  if (term.kind != Term::Kind::kOp) return Z3_mk_fresh_const(c, "literal", sort);
  std::vector<Z3_ast> x;
  for (const TermIndex child : term.children()) x.push_back(EncodeReal(c, rule, child, requirements));
  switch (term.op) {
    case Op::kFneg: return Z3_mk_unary_minus(c, x[0]);
    case Op::kFadd: return Z3_mk_add(c, 2, x.data());
    case Op::kFsub: return Z3_mk_sub(c, 2, x.data());
    case Op::kFmul: return Z3_mk_mul(c, 2, x.data());
    case Op::kFfma: return Z3_mk_add(c, 2, std::array{Z3_mk_mul(c, 2, x.data()), x[2]}.data());
    case Op::kFdiv: return Z3_mk_mul(c, 2, std::array{x[0], inverse(x[1])}.data());
    case Op::kFrcp: return inverse(x[0]);
    case Op::kFrsq: return inverse(of("fsqrt", x));
    default: return of(Info(term.op).name, x);
  }
}
// clang-format on

// The conditions of such rules keep constants within a float's range, and have no bearing here.
Proof ProveForRealNumbers(Z3_context c, const Rule& rule) {
  std::vector<Z3_ast> requirements;
  const Z3_ast before = EncodeReal(c, rule, 0, requirements);
  const Z3_ast after = EncodeReal(c, rule, rule.replacement, requirements);
  requirements.push_back(Z3_mk_not(c, Z3_mk_eq(c, before, after)));
  Solver solver(c, {"tseitin-cnf", "nlsat"});
  const Z3_lbool answer = solver.Satisfy(Z3_mk_and(c, requirements.size(), requirements.data()), kFloatSteps);
  if (answer != Z3_L_TRUE) return {answer == Z3_L_FALSE ? Proof::Extent::kRealNumbers : Proof::Extent::kNothing};
  const auto show = [&](Z3_ast term) { return std::string(Z3_ast_to_string(c, solver.ValueOf(term))); };
  std::string text = "in real numbers, with";
  for (TermIndex index = 0; index < rule.replacement; ++index) {
    if (rule.terms[index].kind != Term::Kind::kVariable) continue;
    const std::string binding =
        fmt::format(" {} = {},", VariableName(rule.terms[index]), show(EncodeReal(c, rule, index, requirements)));
    if (!text.contains(binding)) text += binding;
  }
  return {.counterexample =
              fmt::format("{} the pattern is {} and the replacement {}", text, show(before), show(after))};
}

// The widest of the sizes that the rule leaves open.
uint32_t WidthOf(const Rule& rule, const TermSizes& sizes) {
  uint32_t width = 0;
  for (const Term& term : rule.terms) {
    if (!std::has_single_bit(rule.terms[term.size_class].sizes))
      width = std::max<uint32_t>(width, sizes[term.size_class]);
  }
  return width;
}

TermSizes WithSmallFloats(const Rule& rule, TermSizes narrowest) {
  for (size_t index = 0; index < rule.terms.size(); ++index) {
    if (narrowest[index] == 16 && rule.terms[index].sizes != 16) narrowest[index] = 8;
  }
  return narrowest;
}

}  // namespace

std::string Proof::Describe() const {
  constexpr auto kWords = std::to_array({"every size", "up to {} bits", "8-bit floats", "real numbers", "not proved"});
  return fmt::format(fmt::runtime(kWords[static_cast<size_t>(extent)]), width);
}

Proof Prove(const Rule& rule, Effort effort) {
  // A context of its own keeps the count of steps free of the rules that came before.
  const Encoding z3;
  if ((rule.licences & passes::licence::kRound) != 0) return ProveForRealNumbers(z3.context(), rule);
  Solver solver(z3.context(), {"propagate-values", "solve-eqs", "fpa2bv", "simplify", "bit-blast", "sat"});
  const std::vector<TermSizes> all_sizes = AllSizes(rule);
  const uint32_t narrowest = WidthOf(rule, all_sizes[0]);
  const TermSizes small = WithSmallFloats(rule, all_sizes[0]);
  const bool can_shrink = small != all_sizes[0];
  const unsigned first_steps = can_shrink ? kFloatSteps : kLastResortSteps;
  const unsigned later_steps = effort == Effort::kQuick ? kGlanceSteps : can_shrink ? kFloatSteps : kIntegerSteps;

  for (const uint32_t width : {0, 1, 8, 16, 32, 64}) {
    for (const TermSizes& sizes : all_sizes) {
      if (WidthOf(rule, sizes) != width) continue;
      const Failure failure(z3, rule, sizes);
      Z3_lbool answer = failure.Find(solver, width == narrowest || width == 8 ? first_steps : later_steps);
      if (answer == Z3_L_UNDEF && width == narrowest && can_shrink) {
        // A rule need not hold for floats that the IR lacks, so a failure there refutes nothing.
        if (Failure(z3, rule, small).Find(solver, kLastResortSteps) == Z3_L_FALSE) return {Proof::Extent::kSmallFloats};
        answer = failure.Find(solver, kLastResortSteps);
      }
      if (answer == Z3_L_TRUE) return {.counterexample = failure.Describe(solver)};
      if (answer == Z3_L_UNDEF)
        return width > std::max(narrowest, 8u) ? Proof{Proof::Extent::kUpToWidth, width / 2} : Proof{};
    }
  }
  return {Proof::Extent::kEverySize};
}

std::vector<NamedRules> AllRuleTables() {
  return {{"opt_algebraic", passes::AlgebraicRules()}, {"opt_peephole_ffma", passes::FfmaRules()}};
}

}  // namespace shrike::validate

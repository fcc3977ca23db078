// A comparison of an induction variable with a constant is solved, however long the loop runs and however often the
// variable wraps. Any other condition is run for the first iterations with the constant folder, as far as it is known;
// that covers shifts, products, floats, vectors, and bounds such as min(n, 4) or `i < n && i < 4`.
#include "compiler/analysis/trip_count.h"

#include <algorithm>
#include <array>

#include "compiler/ir/fold.h"
#include "compiler/ir/query.h"
#include "compiler/ir/walk.h"

namespace shrike::analysis {
namespace {

using ir::NodeId;
using ir::Op;
using ir::Value;
using Uint128 = unsigned __int128;

constexpr uint32_t kMaxSimulatedIterations = 256;
constexpr uint32_t kMaxSimulatedTerms = 48;
constexpr uint32_t kMaxAdditions = 8;

// The least k for which low <= k * step % modulus <= high. Each call is one step of Euclid's algorithm.
std::optional<Uint128> FirstMultipleIn(Uint128 step, Uint128 modulus, Uint128 low, Uint128 high) {
  if (low == 0) return 0;
  if (step == 0) return std::nullopt;
  if (const Uint128 k = (low + step - 1) / step; k * step <= high) return k;
  const std::optional<Uint128> wraps = FirstMultipleIn(modulus % step, step, step - high % step, step - low % step);
  if (!wraps) return std::nullopt;
  return (modulus * *wraps + low + step - 1) / step;
}

std::optional<uint64_t> ConstantSource(const ir::Shader& shader, Value alu, uint32_t position) {
  return AsConstant(shader, shader.operand(alu, position), shader.src(alu, position).swizzle[0]);
}

// A value as another plus a constant. If the base is a scalar, then so is all between.
struct Displaced {
  Value base;
  uint64_t offset = 0;
};

Displaced StripAdditions(const ir::Shader& shader, Value value) {
  uint64_t offset = 0;
  for (uint32_t i = 0; i < kMaxAdditions && shader.shape(value).components == 1; ++i) {
    const Op op = shader[value].op;
    if (op != Op::kIadd && op != Op::kIsub) break;
    const uint32_t fixed = op == Op::kIadd && ConstantSource(shader, value, 0) ? 0 : 1;
    const std::optional<uint64_t> addend = ConstantSource(shader, value, fixed);
    if (!addend) break;
    offset += op == Op::kIadd ? *addend : -*addend;
    value = shader.operand(value, 1 - fixed);
  }
  return {value, offset};
}

}  // namespace

// The scalars that a condition depends on, with their values in one iteration.
class TripCounter::Simulation {
 public:
  explicit Simulation(const TripCounter& counter) : shader_(counter.shader_), counter_(counter) {}

  void Run(LoopExit& exit) {
    const size_t condition = Add(ConditionOf(shader_, exit.if_node), 0);
    // This reaches the terms that it adds, too.
    for (size_t i = 0; i < terms_.size(); ++i) LinkLatches(i);
    bool exact = true;
    for (uint32_t iteration = 0; iteration <= kMaxSimulatedIterations; ++iteration) {
      const Known holds = terms_[condition].now;
      if (holds == uint64_t{exit.arm == ir::kThen}) {
        exit.iteration = iteration;
        exit.exact = exact;
        return;
      }
      exact &= holds.has_value();
      if (!Advance()) return;
    }
  }

 private:
  using Known = std::optional<uint64_t>;

  struct Term {
    Value value;
    uint32_t component = 0;
    // Earlier terms; but for a phi at the loop's head, what the latches give it.
    std::vector<size_t> sources;
    Known now;
  };

  // The first term is always unknown.
  static constexpr size_t kUnknown = 0;

  bool IsCarried(const Term& term) const {
    return term.value && shader_[term.value].op == Op::kPhi &&
           shader_[term.value].block == FirstBlock(shader_, counter_.loop_);
  }

  size_t Add(Value value, uint32_t component) {
    for (size_t i = 0; i < terms_.size(); ++i) {
      if (terms_[i].value == value && terms_[i].component == component) return i;
    }
    if (++visited_ > kMaxSimulatedTerms) return kUnknown;
    const ir::Instr& instr = shader_[value];
    Term term{value, component, {}, AsConstant(shader_, value, component)};
    if (IsCarried(term)) {
      term.now = terms_[Add(shader_.PhiValue(value, shader_[counter_.loop_].previous), component)].now;
    } else if (IsVec(instr.op)) {
      return Add(shader_.operand(value, component), shader_.src(value, component).swizzle[0]);
    } else if (instr.kind() == ir::OpKind::kAlu && !instr.info().is(ir::op_property::kApproximate)) {
      for (uint32_t i = 0; i < instr.num_srcs; ++i) {
        if (instr.info().srcs[i].components > 1) return kUnknown;
        term.sources.push_back(Add(shader_.operand(value, i), shader_.src(value, i).swizzle[component]));
      }
      term.now = Compute(term);
    } else if (!term.now) {
      return kUnknown;
    }
    terms_.push_back(std::move(term));
    return terms_.size() - 1;
  }

  void LinkLatches(size_t index) {
    if (!IsCarried(terms_[index])) return;
    for (const NodeId latch : counter_.latches_) {
      const size_t source = Add(shader_.PhiValue(terms_[index].value, latch), terms_[index].component);
      terms_[index].sources.push_back(source);
      if (source == kUnknown) return;
    }
  }

  // Returns whether anything changed.
  bool Advance() {
    std::array<Known, kMaxSimulatedTerms + 1> carried;
    for (size_t i = 0; i < terms_.size(); ++i) {
      if (!IsCarried(terms_[i]) || terms_[i].sources.empty()) continue;
      carried[i] = terms_[terms_[i].sources[0]].now;
      for (const size_t source : terms_[i].sources) {
        if (terms_[source].now != carried[i]) carried[i].reset();
      }
    }
    bool changed = false;
    for (size_t i = 0; i < terms_.size(); ++i) {
      Term& term = terms_[i];
      if (term.sources.empty()) continue;
      const Known next = IsCarried(term) ? carried[i] : Compute(term);
      changed |= std::exchange(term.now, next) != next;
    }
    return changed;
  }

  Known Compute(const Term& term) const {
    const ir::Instr& instr = shader_[term.value];
    std::array<ir::FoldOperand, 4> operands;
    for (uint32_t i = 0; i < instr.num_srcs; ++i) {
      const Known operand = terms_[term.sources[i]].now;
      if (!operand) return ComputeFromPart(term);
      operands[i] = {*operand, shader_.shape(shader_.operand(term.value, i)).bits};
    }
    return FoldAlu(instr.op, instr.shape.bits, {operands.data(), instr.num_srcs}, term.component);
  }

  // Some source is unknown.
  Known ComputeFromPart(const Term& term) const {
    const ir::Instr& instr = shader_[term.value];
    const auto source = [&](size_t i) { return terms_[term.sources[i]].now; };
    if (instr.op == Op::kBcsel) {
      const Known choice = source(0);
      if (choice) return source(*choice != 0 ? 1 : 2);
      return source(1) == source(2) ? source(1) : std::nullopt;
    }
    if (instr.shape.bits != 1) return std::nullopt;
    if (instr.op == Op::kIand || instr.op == Op::kIor) {
      const Known decisive = uint64_t{instr.op == Op::kIor};
      return source(0) == decisive || source(1) == decisive ? decisive : std::nullopt;
    }
    const bool is_signed = instr.op == Op::kIlt || instr.op == Op::kIge;
    if (!is_signed && instr.op != Op::kUlt && instr.op != Op::kUge) return std::nullopt;
    // An order that holds at both ends of the two ranges holds between them.
    const uint32_t bits = shader_.shape(shader_.operand(term.value, 0)).bits;
    const auto [a_low, a_high] = RangeOf(terms_[term.sources[0]], bits, is_signed);
    const auto [b_low, b_high] = RangeOf(terms_[term.sources[1]], bits, is_signed);
    const uint64_t one = FoldAlu(instr.op, 1, std::array<ir::FoldOperand, 2>{{{a_low, bits}, {b_high, bits}}});
    const uint64_t other = FoldAlu(instr.op, 1, std::array<ir::FoldOperand, 2>{{{a_high, bits}, {b_low, bits}}});
    return one == other ? Known(one) : std::nullopt;
  }

  std::array<uint64_t, 2> RangeOf(const Term& term, uint32_t bits, bool is_signed) const {
    if (term.now) return {*term.now, *term.now};
    const uint64_t least = is_signed ? uint64_t{1} << (bits - 1) : 0;
    const uint64_t most = (least - 1) & ir::BitMask(bits);
    if (term.sources.size() != 2) return {least, most};
    const Op op = shader_[term.value].op;
    const Known right = terms_[term.sources[1]].now;
    const Known bound = right ? right : terms_[term.sources[0]].now;
    if (!bound) return {least, most};
    if (op == (is_signed ? Op::kImin : Op::kUmin)) return {least, *bound};
    if (op == (is_signed ? Op::kImax : Op::kUmax)) return {*bound, most};
    if (*bound > most) return {least, most};
    if (op == Op::kIand || op == Op::kUmin) return {0, *bound};
    if (op == Op::kUmod && right && *bound != 0) return {0, *bound - 1};
    return {least, most};
  }

  const ir::Shader& shader_;
  const TripCounter& counter_;
  std::vector<Term> terms_{1};
  uint32_t visited_ = 0;
};

TripCounter::TripCounter(const ir::Shader& shader, NodeId loop, std::span<const NodeId> latches)
    : shader_(shader), loop_(loop), latches_(latches) {
  for (const Value phi : Phis(shader, FirstBlock(shader, loop))) {
    if (const std::optional<uint64_t> step = StepOf(phi)) {
      inductions_.push_back({phi, shader.PhiValue(phi, shader[loop].previous), *step});
    }
  }
}

std::optional<uint64_t> TripCounter::StepOf(Value phi) const {
  const ir::Shape shape = shader_.shape(phi);
  if (shape.components != 1 || shape.bits == 1) return std::nullopt;
  std::optional<uint64_t> step;
  for (const NodeId latch : latches_) {
    const auto [base, offset] = StripAdditions(shader_, shader_.PhiValue(phi, latch));
    const uint64_t wrapped = offset & ir::BitMask(shape.bits);
    if (base != phi || step.value_or(wrapped) != wrapped) return std::nullopt;
    step = wrapped;
  }
  return step;
}

bool TripCounter::Solve(LoopExit& exit) const {
  Value test = ConditionOf(shader_, exit.if_node);
  bool wanted = exit.arm == ir::kThen;
  if (shader_[test].op == Op::kInot) {
    test = shader_.operand(test, 0);
    wanted = !wanted;
  }
  const Op op = shader_[test].op;
  const bool is_equality = op == Op::kIeq || op == Op::kIne;
  const bool is_signed = op == Op::kIlt || op == Op::kIge;
  if (!is_equality && !is_signed && op != Op::kUlt && op != Op::kUge) return false;
  if (shader_.shape(test).components != 1) return false;
  const uint32_t fixed = ConstantSource(shader_, test, 0) ? 0 : 1;
  const std::optional<uint64_t> bound = ConstantSource(shader_, test, fixed);
  const auto [base, offset] = StripAdditions(shader_, shader_.operand(test, 1 - fixed));
  const auto variable = std::ranges::find(inductions_, base, &InductionVariable::phi);
  if (!bound || variable == inductions_.end()) return false;
  const std::optional<uint64_t> initial = AsConstant(shader_, variable->initial);
  if (!initial) return false;

  // The values for which `==` or `<` holds are `count` consecutive ones from `first`, and the others are the rest.
  const uint32_t bits = shader_.shape(base).bits;
  const uint64_t mask = ir::BitMask(bits);
  const Uint128 modulus = Uint128{1} << bits;
  const uint64_t least = is_signed ? uint64_t{1} << (bits - 1) : 0;
  uint64_t first = is_equality ? *bound : fixed == 1 ? least : *bound + 1;
  Uint128 count = is_equality ? 1 : (fixed == 1 ? *bound - least : least - first) & mask;
  if (wanted != (op == Op::kIeq || op == Op::kIlt || op == Op::kUlt)) {
    first += static_cast<uint64_t>(count);
    count = modulus - count;
  }
  const Uint128 distance = (first - *initial - offset) & mask;
  if (count == 0) return true;
  const std::optional<Uint128> iteration =
      distance + count > modulus ? 0 : FirstMultipleIn(variable->step, modulus, distance, distance + count - 1);
  if (iteration) exit.iteration = static_cast<uint64_t>(*iteration);
  exit.exact = iteration.has_value();
  return true;
}

LoopExit TripCounter::Count(NodeId if_node, uint32_t arm) const {
  LoopExit exit{.if_node = if_node, .arm = arm};
  if (!Solve(exit)) Simulation(*this).Run(exit);
  return exit;
}

}  // namespace shrike::analysis

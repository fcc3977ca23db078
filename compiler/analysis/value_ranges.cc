// A query walks up the definitions to a bounded depth. An answer serves every later query that may not go deeper, so a
// value is computed at most once for each depth.
//
// A loop's phi is found by induction: guess its range on entry, compute what the back edges then bring, and widen the
// guess until it holds (Cousot and Cousot, "Abstract Interpretation"). What depends on a guess is not remembered.
#include "compiler/analysis/value_ranges.h"

#include <array>
#include <bit>

#include "compiler/ir/query.h"
#include "compiler/ir/walk.h"

namespace shrike::analysis {
namespace {

using ir::Op;

// Vulkan's limit.
constexpr uint32_t kLargestSubgroup = 128;
// Phis with more sources are not looked into.
constexpr uint32_t kMaxRangeSources = 16;

uint64_t RangeKey(ir::Value value, uint32_t component) {
  return uint64_t{value.index} * ir::kMaxComponents + component;
}

bool OpensLoop(const ir::Shader& shader, ir::NodeId block) {
  return !shader[block].previous && shader[shader[block].parent].kind == ir::NodeKind::kLoop;
}

ValueRange RangeOfSystemValue(const ir::ShaderInfo& info, const ir::Attributes& attrs) {
  const ValueRange any = ValueRange::Any(32);
  const uint32_t invocations = info.workgroup_size[0] * info.workgroup_size[1] * info.workgroup_size[2];
  switch (attrs.value) {
    case ir::SystemValue::kLocalInvocationId:
      return any.Within(0, info.workgroup_size.at(attrs.index) - 1);
    case ir::SystemValue::kLocalInvocationIndex:
    case ir::SystemValue::kSubgroupId:
      return any.Within(0, invocations - 1);
    case ir::SystemValue::kNumSubgroups:
      return any.Within(1, invocations);
    case ir::SystemValue::kSubgroupInvocation:
      return any.Within(0, kLargestSubgroup - 1);
    case ir::SystemValue::kSubgroupSize:
      return any.Within(1, kLargestSubgroup);
    default:
      return any;
  }
}

// `grown`, with each bound that has moved since `old` taken as far as it can go.
ValueRange WidenRange(const ValueRange& old, ValueRange grown) {
  const IntegerRange any = ValueRange::Any(old.integer.bits).integer;
  IntegerRange& integer = grown.integer;
  if (integer.low != old.integer.low) integer.low = any.low;
  if (integer.high != old.integer.high) integer.high = any.high;
  if (integer.signed_low != old.integer.signed_low) integer.signed_low = any.signed_low;
  if (integer.signed_high != old.integer.signed_high) integer.signed_high = any.signed_high;
  const uint64_t lost = (integer.zeros ^ old.integer.zeros) | (integer.ones ^ old.integer.ones);
  integer.zeros &= ir::BitMask(std::countr_zero(lost));
  integer.ones &= ir::BitMask(std::countr_zero(lost));
  if (grown.real.low != old.real.low) grown.real.low = grown.real.low >= 0 ? 0 : -INFINITY;
  if (grown.real.high != old.real.high) grown.real.high = INFINITY;
  return grown;
}

}  // namespace

// The range of a loop's phi in an iteration that reaches a back edge.
struct ValueRanges::Guess {
  uint64_t key = 0;
  ValueRange range;
  // How many more values may be computed from it.
  int budget = 24;
};

void ValueRanges::Forget(ir::Value value) { known_[value] = {}; }

ValueRange ValueRanges::Query(ir::Value value, uint32_t component, int depth, Guess* guess) {
  const ir::Instr& instr = shader_[value];
  if (instr.op == Op::kConst) return ValueRange::Of(instr.constant[component], instr.shape.bits);
  if (guess != nullptr) {
    if (guess->key == RangeKey(value, component)) return guess->range;
    // The guess is about one lane in one iteration.
    const bool stays = instr.kind() == ir::OpKind::kAlu || (instr.op == Op::kPhi && !OpensLoop(shader_, instr.block));
    if (stays && guess->budget-- > 0) return Compute(value, component, depth, guess);
  }
  if (const uint32_t known = known_.Get(value)[component]; known != 0 && entries_[known - 1].depth >= depth) {
    return entries_[known - 1].range;
  }
  if (depth <= 0) return ValueRange::Any(instr.shape.bits);
  const ValueRange range = Compute(value, component, depth - 1, nullptr);
  if (entries_.empty()) {
    // Each table grows once.
    known_[{shader_.instr_limit()}] = {};
    entries_.reserve(shader_.instr_limit() / 4);
  }
  uint32_t& known = known_[value][component];
  if (known == 0) {
    entries_.push_back({range, depth});
    known = entries_.size();
  } else {
    entries_[known - 1] = {range, depth};
  }
  return range;
}

ValueRange ValueRanges::Compute(ir::Value value, uint32_t component, int depth, Guess* guess) {
  const ir::Instr& instr = shader_[value];
  const auto source = [&](uint32_t position, uint32_t read) {
    const ir::Src& src = shader_.src(value, position);
    return Query(src.value, src.swizzle[read], depth, guess);
  };
  if (IsVec(instr.op)) return source(component, 0);
  if (instr.op == Op::kShuffle || instr.op == Op::kReadFirst) return source(0, component);
  if (instr.op == Op::kSystemValue) return RangeOfSystemValue(shader_.info, instr.attrs);
  if (instr.op == Op::kPhi && instr.num_srcs > 0 && instr.num_srcs <= kMaxRangeSources) {
    if (OpensLoop(shader_, instr.block)) return OfLoopPhi(value, component, depth - 2);
    ValueRange range = source(0, component);
    for (uint32_t i = 1; i < instr.num_srcs; ++i) range = Union(range, source(i, component));
    return range;
  }
  if (instr.kind() != ir::OpKind::kAlu || instr.info().result.sizes == 1) return ValueRange::Any(instr.shape.bits);

  const auto operand = [&](uint32_t position) {
    return position < instr.num_srcs ? source(position, component) : ValueRange{};
  };
  const std::array operands = {operand(0), operand(1), operand(2), operand(3)};
  const ir::Src& first = shader_.src(value, 0);
  const bool square = instr.num_srcs > 1 && first.value == shader_.operand(value, 1) &&
                      first.swizzle[component] == shader_.src(value, 1).swizzle[component] &&
                      shader_[first.value].op != Op::kUndef;
  return RangeOfAlu(instr.op, instr.shape.bits, operands, square);
}

ValueRange ValueRanges::OfLoopPhi(ir::Value phi, uint32_t component, int depth) {
  constexpr int kMaxGuesses = 5;
  const ir::NodeId before = shader_[shader_[shader_[phi].block].parent].previous;
  const ValueRange entry = Query(shader_.PhiValue(phi, before), component, depth);
  ValueRange guessed = entry;
  for (int round = 0; round < kMaxGuesses; ++round) {
    Guess guess{RangeKey(phi, component), PastExitTest(phi, component, guessed, depth)};
    ValueRange range = entry;
    for (uint32_t i = 0; i < shader_[phi].num_srcs; ++i) {
      const ir::Src& src = shader_.src(phi, i);
      if (src.predecessor != before) range = Union(range, Query(src.value, component, depth, &guess));
    }
    const ValueRange grown = Union(guessed, range);
    if (grown == guessed) return range;
    guessed = WidenRange(guessed, grown);
  }
  return ValueRange::Any(entry.integer.bits);
}

// The part of a phi's range that gets past an `if` at the top of its loop, which compares it and breaks.
ValueRange ValueRanges::PastExitTest(ir::Value phi, uint32_t component, const ValueRange& range, int depth) {
  const ir::NodeId test = shader_[shader_[phi].block].next;
  if (!test || shader_[test].kind != ir::NodeKind::kIf) return range;
  const auto breaks = [&](uint32_t arm) {
    const ir::InstrId jump = JumpOf(shader_, FirstBlock(shader_, test, arm));
    return jump && shader_[jump].op == Op::kBreak;
  };
  const ir::Value condition = ConditionOf(shader_, test);
  const Op op = shader_[condition].op;
  const bool is_signed = op == Op::kIlt || op == Op::kIge;
  if ((!is_signed && op != Op::kUlt && op != Op::kUge) || breaks(ir::kThen) == breaks(ir::kElse)) return range;

  // Whether the loop goes on where the first operand is less than the second.
  const bool less = (op == Op::kIlt || op == Op::kUlt) == breaks(ir::kElse);
  for (uint32_t side = 0; side < 2; ++side) {
    const ir::Src& own = shader_.src(condition, side);
    if (own.value != phi || own.swizzle[0] != component) continue;
    const ir::Src& other = shader_.src(condition, 1 - side);
    const IntegerRange limit = Query(other.value, other.swizzle[0], depth).integer;
    const IntegerRange any = ValueRange::Any(limit.bits).integer;
    const auto low = [&](const IntegerRange& of) { return is_signed ? __int128{of.signed_low} : of.low; };
    const auto high = [&](const IntegerRange& of) { return is_signed ? __int128{of.signed_high} : of.high; };
    return less == (side == 0) ? range.Within(low(any), high(limit) - less)
                               : range.Within(low(limit) + less, high(any));
  }
  return range;
}

}  // namespace shrike::analysis

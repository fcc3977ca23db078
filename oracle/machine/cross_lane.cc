#include "oracle/machine/cross_lane.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <vector>

#include "oracle/value/detour.h"
#include "oracle/value/float.h"
#include "oracle/value/integer.h"
#include "runtime/base/error.h"

namespace shrike::oracle {
namespace {

Value Word(uint64_t bits) { return Value::Exact(bits, 32); }

// A result that depends on which of `lanes` are active.
Value Among(const Tangle& tangle, LaneMask lanes, const Value& result) {
  return (tangle.doubtful & lanes) == 0 ? result : Forget(result);
}

// Applies `function` to the ballot's bits below `count`.
template <typename Function>
Value FromBallot(const BallotWords& ballot, uint32_t count, const Function& function) {
  LaneMask lanes = 0;
  Value knowledge;
  for (uint32_t word = 0; word * 32 < count; ++word) {
    lanes |= LaneMask{ballot[word].bits} << 32 * word;
    if (!ballot[word].exact()) knowledge = UnknownFrom(0, 32, knowledge, ballot[word]);
  }
  const Value result = function(lanes & LanesBelow(count));
  return knowledge.exact() ? result : UnknownFrom(result.bits, result.width, knowledge);
}

Value Identity(Reduction reduction, unsigned width) {
  using enum Reduction;
  switch (reduction) {
    case kIAdd:
    case kUMax:
    case kOr:
    case kXor:
      return Value::Exact(0, width);
    case kIMul:
      return Value::Exact(1, width);
    case kSMin:
      return Value::Exact(SignBit(width) - 1, width);
    case kSMax:
      return Value::Exact(SignBit(width), width);
    case kUMin:
    case kAnd:
      return Value::Exact(WidthMask(width), width);
    case kFAdd:
      return Value::BoundedFloat(0, width, {0, 0});
    case kFMul:
      return Value::Float(1, width);
    case kFMin:
      return Value::Float(HUGE_VAL, width);
    case kFMax:
      return Value::Float(-HUGE_VAL, width);
  }
  SHRIKE_FAIL("no such reduction");
}

Value Combine(const FloatContext& context, Reduction reduction, const Value& a, const Value& b) {
  static constexpr std::array kIntegerOps = {IAdd, IMul, SMin, UMin, SMax, UMax, BitwiseAnd, BitwiseOr, BitwiseXor};
  if (reduction == Reduction::kFMin) return NMin(context, a, b);
  if (reduction == Reduction::kFMax) return NMax(context, a, b);
  Value result = kIntegerOps.at(static_cast<size_t>(reduction))(a, b);
  FollowBitsOf(result, a, b);
  return result;
}

// The reduction of `terms`, given that of all but the last.
Value Extend(const FloatContext& context, Reduction reduction, Values terms, const Value& before) {
  if (reduction == Reduction::kFAdd) return FSum(context, terms);
  if (reduction == Reduction::kFMul) return FProduct(context, terms);
  // An infinite identity would make the result unknown, so the first term meets itself.
  const bool first_float = terms.size() == 1 && reduction >= Reduction::kFMin;
  return Combine(context, reduction, first_float ? terms.back() : before, terms.back());
}

void ReduceCluster(const Tangle& tangle, const FloatContext& context, Reduction reduction, Scan scan, LaneMask cluster,
                   Values row, Row result) {
  const LaneMask lanes = tangle.active & cluster;
  if (lanes == 0) return;
  std::vector<Value> terms;
  Value total = Identity(reduction, row[FirstLane(lanes)].width);
  for (const uint32_t lane : EachLane(lanes)) {
    terms.push_back(row[lane]);
    if (scan == Scan::kExclusive) result[lane] = Among(tangle, cluster & LanesBelow(lane), total);
    total = Extend(context, reduction, terms, total);
    if (scan == Scan::kInclusive) result[lane] = Among(tangle, cluster & LanesBelow(lane + 1), total);
  }
  if (scan != Scan::kReduce) return;
  for (const uint32_t lane : EachLane(lanes)) result[lane] = Among(tangle, cluster, total);
}

}  // namespace

Value Elect(const Tangle& tangle, uint32_t lane) {
  return Among(tangle, LanesBelow(FirstLane(tangle.active) + 1), Value::Bool(lane == FirstLane(tangle.active)));
}

Value ReadLane(const Tangle& tangle, Values row, const Value& source) {
  if (!HasLane(tangle.active, source.bits)) {
    const unsigned width = row[FirstLane(tangle.active)].width;
    return source.exact() ? Value::Arbitrary(0, width) : Value::Undefined(0, width);
  }
  const Value& value = row[source.bits];
  if (!source.exact()) return UnknownFrom(value.bits, value.width, value, source);
  return Among(tangle, LaneBit(source.bits), value);
}

Value ReadFirstLane(const Tangle& tangle, Values row) {
  const uint32_t first = FirstLane(tangle.active);
  return Among(tangle, LanesBelow(first + 1), row[first]);
}

Value AllEqual(const Tangle& tangle, const FloatContext& context, Values row, Reading reading) {
  const Value& first = row[FirstLane(tangle.active)];
  Value equal = Value::Bool(true);
  for (const uint32_t lane : EachLane(tangle.active)) {
    equal =
        BitwiseAnd(equal, reading == Reading::kFloat ? FOrdEqual(context, first, row[lane]) : IEqual(first, row[lane]));
  }
  return Among(tangle, ~LaneMask{0}, equal);
}

BallotWords BallotOf(LaneMask lanes) {
  BallotWords words;
  for (uint32_t word = 0; word < words.size(); ++word) words[word] = Word(static_cast<uint32_t>(lanes >> 32 * word));
  return words;
}

BallotWords Ballot(const Tangle& tangle, Values conditions) {
  BallotWords words = BallotOf(0);
  for (const uint32_t lane : EachLane(tangle.active)) {
    Value& word = words[lane / 32];
    word.bits |= conditions[lane].bits << lane % 32;
    if (!conditions[lane].exact()) word = UnknownFrom(word.bits, 32, word, conditions[lane]);
  }
  for (uint32_t word = 0; word < words.size(); ++word) {
    words[word] = Among(tangle, LanesBelow(32) << 32 * word, words[word]);
  }
  return words;
}

Value BallotBit(const BallotWords& ballot, uint32_t count, const Value& index) {
  if (index.bits >= count) return Value::Undefined(0, 1);
  const Value& word = ballot[index.bits / 32];
  const uint64_t bit = word.bits >> index.bits % 32 & 1;
  return word.exact() && index.exact() ? Value::Exact(bit, 1) : UnknownFrom(bit, 1, word, index);
}

Value BallotBitCount(const BallotWords& ballot, uint32_t count) {
  return FromBallot(ballot, count, [](LaneMask lanes) { return Word(CountLanes(lanes)); });
}

Value BallotFindLsb(const BallotWords& ballot, uint32_t count) {
  return FromBallot(ballot, count, [](LaneMask lanes) {
    return lanes == 0 ? Value::Undefined(UINT32_MAX, 32) : Word(FirstLane(lanes));
  });
}

Value BallotFindMsb(const BallotWords& ballot, uint32_t count) {
  return FromBallot(ballot, count, [](LaneMask lanes) {
    Value last = Value::Undefined(UINT32_MAX, 32);
    for (const uint32_t lane : EachLane(lanes)) last = Word(lane);
    return last;
  });
}

void Reduce(const Tangle& tangle, const FloatContext& context, Reduction reduction, Scan scan, uint64_t cluster,
            Values row, Row result) {
  if (!std::has_single_bit(cluster) || cluster > tangle.size) {
    for (const uint32_t lane : EachLane(tangle.active)) result[lane] = Value::Undefined(0, row[lane].width);
    return;
  }
  for (uint32_t first = 0; first < tangle.size; first += cluster) {
    ReduceCluster(tangle, context, reduction, scan, LanesBelow(cluster) << first, row, result);
  }
}

Value Derivative(const Tangle& tangle, const FloatContext& context, Values row, uint32_t lane, Axis axis, Grain grain) {
  const LaneMask quad = LanesBelow(4) << (lane & ~3U);
  if ((tangle.active & quad) != quad) return Value::Arbitrary(0, row[lane].width);
  const uint32_t along = axis == Axis::kX ? 1 : 2;
  const uint32_t across = 3 - along;
  const auto difference = [&](uint32_t at) { return FSub(context, row[at | along], row[at & ~along]); };
  const uint32_t nominal = grain == Grain::kCoarse ? lane & ~across : lane;
  const Value result = difference(nominal);
  return Among(tangle, quad,
               grain == Grain::kFine ? result : Hull(result, difference(nominal ^ across), Reading::kFloat));
}

}  // namespace shrike::oracle

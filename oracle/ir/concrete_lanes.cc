// Derivatives and subgroup operations. A lost lane may be active or not in another run, so it spoils them too.
#include <algorithm>
#include <cmath>

#include "oracle/ir/concrete.h"
#include "oracle/value/bits.h"

namespace shrike::oracle::flat {
namespace {

using ir::Op;

}  // namespace

void ConcreteSubgroup::Differentiate(const Step& step) {
  const Register source = step.sources[0];
  const uint32_t along = step.op == Op::kDdxFine || step.op == Op::kDdxCoarse ? 1 : 2;
  const uint32_t kept = step.op == Op::kDdxFine || step.op == Op::kDdyFine ? ~along : ~3U;
  const uint64_t nan = EncodeFloat(NAN, step.width);
  const LaneMask undefined_sources = UndefinedIn(step, source);
  LaneMask undefined = 0;
  for (const uint32_t lane : EachLane(active())) {
    const LaneMask quad = LanesBelow(4) << (lane & ~3U);
    const bool whole = (active() & quad) == quad;
    const uint32_t first = lane & kept;
    const uint64_t bits =
        whole ? Evaluate(Op::kFsub, step.width, step.width, {Read(source, first | along), Read(source, first)})
              : state_.Garbage();
    Write(step.result, lane, bits);
    const bool spoiled =
        (lost_ & quad) != 0 || HasLane(undefined_sources, first) || HasLane(undefined_sources, first | along);
    if (!whole || spoiled || (state_.options.portable && bits == nan)) undefined |= LaneBit(lane);
  }
  SetUndefined(step.result, undefined);
}

void ConcreteSubgroup::Vote(const Step& step) {
  const LaneMask truths = MaskOf(Row(step.sources[0])) & active();
  const uint32_t shift = 32 * program().attributes[step.detail].index;
  const uint64_t bits = step.op == Op::kBallot    ? static_cast<uint32_t>(truths >> shift)
                        : step.op == Op::kVoteAny ? truths != 0
                                                  : truths == active();
  for (const uint32_t lane : EachLane(active())) Write(step.result, lane, bits);
  const LaneMask voters = step.op == Op::kBallot ? LanesBelow(32) << shift : launched_;
  SetUndefined(step.result, ((UndefinedIn(step, step.sources[0]) | lost_) & voters) != 0 ? active() : 0);
}

void ConcreteSubgroup::Shuffle(const Step& step) {
  const auto [source, index, unused_c, unused_d] = step.sources;
  const LaneMask usable = active() & ~undefined_[source] & ~lost_;
  LaneMask undefined = step.op == Op::kReadFirst && lost_ != 0 ? active() : undefined_[index];
  for (const uint32_t lane : EachLane(active())) {
    const uint32_t from = step.op == Op::kReadFirst ? FirstLane(active()) : Row(index)[lane];
    Write(step.result, lane, HasLane(active(), from) ? Read(source, from) : state_.Garbage());
    if (!HasLane(usable, from)) undefined |= LaneBit(lane);
  }
  SetUndefined(step.result, undefined);
}

void ConcreteSubgroup::Reduce(const Step& step) {
  const ir::Attributes& attributes = program().attributes[step.detail];
  const uint32_t size = state_.launch.subgroup_size;
  const uint32_t cluster = attributes.cluster == 0 ? size : std::min<uint32_t>(attributes.cluster, size);
  const bool of_floats = ir::Info(attributes.reduction).result.is_float();
  const LaneMask undefined_sources = UndefinedIn(step, step.sources[0]);
  const bool all_undefined = lost_ != 0 || attributes.cluster > size || (step.approximate && state_.options.portable);
  LaneMask undefined = all_undefined ? active() : 0;
  for (uint32_t first = 0; first < size; first += cluster) {
    const LaneMask lanes = active() & LanesBelow(cluster) << first;
    uint64_t total = IdentityOf(attributes.reduction, step.width);
    bool spoiled = false;
    const auto give = [&](uint32_t lane) {
      Write(step.result, lane, total);
      // Whether a NaN survives depends on whether the identity takes part.
      if (spoiled || (of_floats && std::isnan(DecodeFloat(total, step.width)))) undefined |= LaneBit(lane);
    };
    for (const uint32_t lane : EachLane(lanes)) {
      if (step.op == Op::kExclusiveScan) give(lane);
      const uint64_t bits = Read(step.sources[0], lane);
      total = lane == FirstLane(lanes) ? bits : Evaluate(attributes.reduction, step.width, step.width, {total, bits});
      spoiled = spoiled || HasLane(undefined_sources, lane);
      if (step.op == Op::kInclusiveScan) give(lane);
    }
    for (const uint32_t lane : EachLane(step.op == Op::kReduce ? lanes : 0)) give(lane);
  }
  SetUndefined(step.result, undefined);
}

}  // namespace shrike::oracle::flat

// Statements whose effect depends on other invocations.
#include "fuzz/generate/site.h"

namespace shrike::fuzz {
namespace {

using ir::Op;
using ir::Operand;
using ir::Value;

// The lanes of a ballot that the widest subgroups of real machines have.
constexpr uint32_t kBallotLanes = 64;

// Any lane, or one that a machine has a special move for: a fixed one, a neighbour, a mirror image or a rotation.
Value WantedLane(Site& site, Value own) {
  ir::Builder& b = site.b;
  Random& random = site.random;
  const uint32_t cluster = 2 << random.Below(6);
  const Value distance = random.OneIn(4) ? site.pool.Index(cluster) : b.Int(random.Below(cluster));
  switch (random.Below(6)) {
    case 0:
      return site.ports != nullptr && random.OneIn(2) ? b.Iand(UniformWord(site), b.Int(cluster - 1)) : distance;
    case 1:
      return b.Ior(b.Iand(own, b.Int(-cluster)), distance);
    case 2:
      return b.Ior(b.Iand(own, b.Int(-cluster)), b.Iand(b.Iadd(own, distance), b.Int(cluster - 1)));
    case 3:
      return b.Alu(random.Pick({Op::kIadd, Op::kIsub}), {{own, distance}});
    default:
      return b.Ixor(own, random.OneIn(2) ? distance : b.Int(random.Pick({cluster / 2, cluster - 1})));
  }
}

// A shuffle from a lane that is not active is undefined, so either the lane or the result gives way to the own one.
Value ShuffleFromActiveLane(Site& site, Operand operand) {
  ir::Builder& b = site.b;
  const ir::Shape shape = b.shape(operand);
  const Value own = b.LoadSystemValue(ir::SystemValue::kSubgroupInvocation);
  if (site.random.OneIn(5))
    return b.Emit(Op::kShuffle, shape, {operand, b.Emit(Op::kReduce, kWordShape, {own}, {.reduction = Op::kUmax})});
  const Value wanted = WantedLane(site, own);
  const Value ballot = b.Emit(Op::kBallot, {32, 4}, {b.Bool(true)});
  const Value word = b.Bcsel(b.Ult(wanted, b.Int(32)), ir::Channel(ballot, 0),
                             b.Bcsel(b.Ult(wanted, b.Int(kBallotLanes)), ir::Channel(ballot, 1), b.Int(0)));
  const Value active = b.Ine(b.Iand(b.Ushr(word, wanted), b.Int(1)), b.Int(0));
  if (site.random.OneIn(2)) return b.Emit(Op::kShuffle, shape, {operand, b.Bcsel(active, wanted, own)});
  return b.Bcsel(active, b.Emit(Op::kShuffle, shape, {operand, wanted}), operand);
}

// Compilers work out the result for a constant or uniform operand without moving data between lanes.
Operand SubgroupOperand(Site& site, Sort sort, ir::Shape shape) {
  if (site.ports != nullptr && site.random.OneIn(6)) return UniformOperand(site, sort, shape);
  if (site.random.OneIn(8)) return site.pool.Constant(sort, shape);
  if (sort == Sort::kDyadic) return site.pool.Dyadic(shape, LoadedDyadic(shape.bits).digits);
  return site.random.OneIn(5) ? site.pool.NearEdge(shape) : site.pool.Computed(sort, shape);
}

}  // namespace

bool SubgroupOp(Site& site) {
  Random& random = site.random;
  ir::Builder& b = site.b;
  const Op op = random.Pick({Op::kBallot, Op::kBallot, Op::kVoteAny, Op::kVoteAll, Op::kReadFirst, Op::kShuffle,
                             Op::kShuffle, Op::kReduce, Op::kReduce, Op::kReduce, Op::kInclusiveScan,
                             Op::kInclusiveScan, Op::kExclusiveScan, Op::kExclusiveScan});
  if (op == Op::kBallot || op == Op::kVoteAny || op == Op::kVoteAll) {
    const Operand condition = random.OneIn(4) ? b.Bool(true) : SubgroupOperand(site, Sort::kBits, {1, 1});
    const Value result = b.Emit(op, op == Op::kBallot ? ir::Shape(32, 4) : ir::Shape(1, 1), {condition});
    site.pool.Add(op == Op::kBallot && !random.OneIn(4) ? b.Mov(ir::Channel(result, random.OneIn(4))) : result);
    return true;
  }
  const ir::Shape shape(site.AnySize(1 | kIntegerSizes), site.AnyCount());
  const bool combines = Info(op).has(ir::Attribute::kReduction);
  const bool floats = combines && shape.bits >= 16 && random.OneIn(5);
  const Operand operand = SubgroupOperand(site, floats ? Sort::kDyadic : Sort::kBits, shape);
  if (op == Op::kShuffle) {
    site.pool.Add(ShuffleFromActiveLane(site, operand), {});
    return true;
  }
  ir::Attributes attrs;
  if (op == Op::kReduce) attrs.cluster = random.Pick({0, 0, 0, 1, 2, 4, 8, 16, 32});
  if (combines) {
    attrs.reduction = floats            ? random.Pick({Op::kFadd, Op::kFmul, Op::kFmin, Op::kFmax})
                      : shape.bits == 1 ? random.Pick({Op::kIand, Op::kIor, Op::kIxor})
                                        : random.Pick({Op::kIadd, Op::kIadd, Op::kImul, Op::kImin, Op::kImax, Op::kUmin,
                                                       Op::kUmax, Op::kIand, Op::kIor, Op::kIxor});
  }
  site.pool.Add(b.Emit(op, shape, {operand}, attrs));
  return true;
}

// What programs work out from ballots: a count, a rank, a leader, or whether all lanes agree.
bool BallotArithmetic(Site& site) {
  ir::Builder& b = site.b;
  const Value own = b.LoadSystemValue(ir::SystemValue::kSubgroupInvocation);
  const uint32_t choice = site.random.Below(5);
  if (choice < 2) {
    const Operand value = choice == 0 ? own : site.pool.Computed(Sort::kBits, {site.AnySize(), 1});
    const Value same = b.Ieq(value, b.Emit(Op::kReadFirst, b.shape(value), {value}));
    site.pool.Add(choice == 0 ? same : b.Emit(Op::kVoteAll, {1, 1}, {same}));
    return true;
  }
  Operand words = ir::Channels(b.Emit(Op::kBallot, {32, 4}, {SubgroupOperand(site, Sort::kBits, {1, 1})}), 0, 2);
  if (choice == 2) {
    const Value lanes_below = b.Imax(b.Isub(own, b.Const({32, 2}, {0, 32})), b.Int(0));
    words = b.Ubfe(words, b.Int(0), b.Umin(lanes_below, b.Int(32)));
  }
  const Value found = b.Alu(choice == 4 ? site.random.Pick({Op::kFindLsb, Op::kUfindMsb}) : Op::kBitCount, {{words}});
  site.pool.Add(b.Iadd(ir::Channel(found, 0), ir::Channel(found, 1)));
  return true;
}

bool ExchangeOverBarrier(Site& site) {
  ir::Builder& b = site.b;
  std::vector<Region> shared;
  for (const Region& region : site.regions) {
    if (region.neighbour) shared.push_back(region);
  }
  if (shared.empty()) return false;
  if (!site.converged()) {
    b.Emit(Op::kBarrier, ir::kNoResult, {}, {.scope = ir::Scope::kNone});
    return true;
  }
  const Region region = site.random.Pick(shared);
  const auto barrier = [&] { b.Emit(Op::kBarrier, ir::kNoResult, {}, {.scope = ir::Scope::kWorkgroup}); };
  // Two generators from one seed choose the same part of each record.
  const uint64_t part = site.random.Next();
  for (int round = site.random.Between(1, 2); round > 0; --round) {
    barrier();
    LoadFrom(site, FixedLeaf(site, {region.neighbour, true, region.floats}, Random(part)));
    barrier();
    if (round > 1) AccessRegion(site, FixedLeaf(site, region, Random(part)));
  }
  return true;
}

bool QuadOp(Site& site) {
  if (site.stage() != Stage::kFragment || !site.converged()) return false;
  const ir::Shape shape(site.AnySize(16 | 32), site.AnyCount());
  const Op op = site.random.Pick({Op::kDdxFine, Op::kDdyFine, Op::kDdxCoarse, Op::kDdyCoarse});
  const Operand number = site.pool.Dyadic(shape, StoredDigits(shape.bits));
  // The oracle lets a coarse derivative come from either row or column.
  const bool fine = op == Op::kDdxFine || op == Op::kDdyFine;
  site.pool.Add(site.b.Emit(op, shape, {number}), fine ? LoadedDyadic(shape.bits) : Known{Sort::kLoose});
  return true;
}

// Any time is right, so this shows only that it is compiled at all.
bool ReadClock(Site& site) {
  const Value time =
      site.b.Emit(Op::kClock, {64, 1}, {}, {.scope = site.random.Pick({ir::Scope::kNone, ir::Scope::kSubgroup})});
  return Output(site, site.pool.Note(site.b.Convert(Op::kU2f, time, 32), {Sort::kLoose}));
}

bool Discard(Site& site) {
  if (site.stage() != Stage::kFragment) return false;
  ir::Builder& b = site.b;
  const bool ends = site.ports != nullptr && site.may_return && !site.random.OneIn(3);
  const ir::NodeId branch = b.PushIf(b.Ieq(site.pool.Index(4), b.Int(1)));
  b.Emit(ends ? Op::kTerminate : Op::kDemote, ir::kNoResult, {});
  b.Pop(branch);
  site.left |= ends;
  if (site.random.OneIn(2)) {
    const Value helper = site.pool.Add(b.Emit(Op::kIsHelper, {1, 1}, {}));
    site.pool.Add(b.Emit(Op::kVoteAny, {1, 1}, {helper}));
  }
  return true;
}

}  // namespace shrike::fuzz

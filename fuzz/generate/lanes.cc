// Statements whose effect depends on other invocations.
#include "fuzz/generate/site.h"

namespace shrike::fuzz {
namespace {

using ir::Op;
using ir::Operand;
using ir::Value;

// Some lane if it is active, else this one.
Value ActiveLane(Site& site) {
  ir::Builder& b = site.b;
  const Value own = b.LoadSystemValue(ir::SystemValue::kSubgroupInvocation);
  if (site.random.OneIn(3)) return b.Emit(Op::kReduce, kWordShape, {own}, {.reduction = Op::kUmax});
  const Value wanted = b.Ixor(own, site.random.OneIn(2) ? site.pool.Index(32) : b.Int(1 << site.random.Below(5)));
  const Operand active = ir::Channel(b.Emit(Op::kBallot, {32, 4}, {b.Bool(true)}), 0);
  return b.Bcsel(b.Ine(b.Iand(b.Ushr(active, wanted), b.Int(1)), b.Int(0)), wanted, own);
}

}  // namespace

bool SubgroupOp(Site& site) {
  Random& random = site.random;
  const Op op = random.Pick({Op::kBallot, Op::kBallot, Op::kVoteAny, Op::kVoteAll, Op::kReadFirst, Op::kShuffle,
                             Op::kReduce, Op::kReduce, Op::kInclusiveScan, Op::kExclusiveScan});
  if (op == Op::kBallot || op == Op::kVoteAny || op == Op::kVoteAll) {
    const Operand condition = random.OneIn(4) ? site.b.Bool(true) : site.pool.Condition();
    const Value result = site.b.Emit(op, op == Op::kBallot ? ir::Shape(32, 4) : ir::Shape(1, 1), {condition});
    site.pool.Add(op == Op::kBallot && !random.OneIn(4) ? site.b.Mov(ir::Channel(result, 0)) : result);
    return true;
  }
  const ir::Shape shape(site.AnySize(1 | 8 | 16 | 32 | 64), site.AnyCount());
  const bool combines = Info(op).has(ir::Attribute::kReduction);
  const bool floats = combines && shape.bits >= 16 && random.OneIn(6);
  std::vector<Operand> operands = {site.pool.Get(floats ? Sort::kDyadic : Sort::kBits, shape)};
  ir::Attributes attrs;
  if (op == Op::kShuffle) operands.emplace_back(ActiveLane(site));
  if (op == Op::kReduce) attrs.cluster = random.Pick({0, 0, 0, 1, 2, 4, 8, 16, 32});
  if (combines) {
    attrs.reduction = floats ? random.Pick({Op::kFadd, Op::kFmul, Op::kFmin, Op::kFmax})
                      : shape.bits == 1 || random.OneIn(3)
                          ? random.Pick({Op::kIand, Op::kIor, Op::kIxor})
                          : random.Pick({Op::kIadd, Op::kIadd, Op::kImul, Op::kImin, Op::kImax, Op::kUmin, Op::kUmax});
  }
  site.pool.Add(site.b.Emit(op, shape, operands, attrs));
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
  b.Emit(Op::kBarrier, ir::kNoResult, {}, {.scope = ir::Scope::kWorkgroup});
  LoadFrom(site, {region.neighbour, true, region.floats});
  b.Emit(Op::kBarrier, ir::kNoResult, {}, {.scope = ir::Scope::kWorkgroup});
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

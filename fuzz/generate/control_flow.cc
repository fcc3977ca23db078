// Ifs, loops, jumps and calls. Cells that are not variables get their phis here, from the edges that meet at a block.
#include "compiler/ir/control_flow.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "compiler/ir/float_bits.h"
#include "compiler/ir/fold.h"
#include "compiler/ir/query.h"
#include "compiler/ir/walk.h"
#include "fuzz/generate/site.h"

namespace shrike::fuzz {
namespace {

using ir::NodeId;
using ir::Op;
using ir::Operand;
using ir::Value;

constexpr uint32_t kMaxDepth = 4;
// Of one statement, over all the loops around it. A launch then stays within the fuzzers' fuel.
constexpr uint32_t kMaxRepeats = 36;

Edge EdgeFromHere(const Site& site) { return {BlockOf(site.shader, site.b.cursor), site.cells}; }

// Gives each cell its value at the start of `block`. Some of the phis are needless, on purpose.
void MergeEdges(Site& site, NodeId block, const std::vector<Edge>& edges) {
  for (size_t i = 0; i < site.cells.size() && !edges.empty(); ++i) {
    Cell& cell = site.cells[i];
    if (cell.place) continue;
    cell.value = edges[0].cells[i].value;
    const auto agrees = [&](const Edge& edge) { return edge.cells[i].value == cell.value; };
    if (std::ranges::all_of(edges, agrees) && !site.random.OneIn(8)) continue;
    cell.value = site.b.Phi(block, cell.shape);
    for (const Edge& edge : edges) site.shader.AddPhiSrc(cell.value, edge.from, edge.cells[i].value);
    if (!cell.reserved) site.pool.Offer(ReadCell(site, i));
  }
}

void JumpAway(Site& site, Op op) {
  if (op == Op::kReturn) {
    site.left = true;
    if (site.ports != nullptr) OutputDigest(site);
  } else {
    if (op == Op::kContinue) site.loop->step();
    (op == Op::kBreak ? site.loop->breaks : site.loop->continues).push_back(EdgeFromHere(site));
  }
  site.b.Jump(op);
}

std::optional<Op> AnyJump(Site& site) {
  if (site.may_return && (site.loop == nullptr || site.random.OneIn(4))) return Op::kReturn;
  if (site.loop == nullptr) return std::nullopt;
  return site.loop->step && site.random.OneIn(2) ? Op::kContinue : Op::kBreak;
}

struct Arm {
  uint32_t statements = 0;
  std::optional<Op> jump = {};
};

void BuildIf(Site& site, Operand condition, bool uniform, const std::array<Arm, 2>& arms) {
  const bool was_uniform = std::exchange(site.uniform, site.uniform && uniform);
  const std::vector<Cell> before = site.cells;
  const NodeId branch = site.b.PushIf(condition);
  std::vector<Edge> edges;
  for (const Arm& arm : arms) {
    if (&arm != arms.data()) site.b.PushElse(branch);
    Scope(site, arm.statements);
    if (arm.jump) {
      JumpAway(site, *arm.jump);
    } else {
      edges.push_back(EdgeFromHere(site));
    }
    site.cells = before;
  }
  site.b.Pop(branch);
  site.uniform = was_uniform;
  MergeEdges(site, site.shader[branch].next, edges);
}

void BuildAnyIf(Site& site, std::array<Arm, 2> arms) {
  if (site.random.OneIn(4)) std::swap(arms[0], arms[1]);
  ir::Builder& b = site.b;
  if (site.ports != nullptr && site.random.OneIn(5))
    return BuildIf(site, b.Ine(b.Iand(UniformWord(site), b.Int(1)), b.Int(0)), true, arms);
  const Operand condition = site.pool.Condition();
  BuildIf(site, site.random.OneIn(8) ? b.Inot(condition) : condition, false, arms);
}

// The loop goes on while `compare` of the counter and the limit differs from `exit_when`.
struct Counting {
  uint32_t bits = 32;
  Sort sort = Sort::kBits;
  uint64_t start = 0;
  Op step_op = Op::kIadd;
  uint64_t step = 1;
  Op compare = Op::kUge;
  uint64_t limit = 0;
  bool limit_first = false;
  bool exit_when = true;
  // Whether the counter steps before the test, rather than at the end of each trip, and which value is then tested.
  bool steps_early = false;
  bool tests_next = false;

  uint32_t step_bits() const { return Info(step_op).srcs[1].has_shared_size() ? bits : 32; }
  uint64_t Next(uint64_t counter) const {
    return FoldAlu(step_op, bits, std::array<ir::FoldOperand, 2>{{{counter, bits}, {step, step_bits()}}});
  }
  // The tests that it passes, or more than `most`.
  uint32_t Trips(uint32_t most) const {
    uint32_t trips = 0;
    for (uint64_t counter = tests_next ? Next(start) : start; trips <= most; counter = Next(counter), ++trips) {
      std::array<ir::FoldOperand, 2> operands = {{{counter, bits}, {limit, bits}}};
      if (limit_first) std::swap(operands[0], operands[1]);
      if ((FoldAlu(compare, 1, operands) != 0) == exit_when) break;
    }
    return trips;
  }
};

// Any way to count that takes just so many trips, also across the ends of the counter's range.
Counting DrawCounting(Site& site, uint32_t trips) {
  Random& random = site.random;
  for (int tries = 0; tries < 32; ++tries) {
    Counting counting = {.bits = site.AnySize(), .limit_first = random.OneIn(2), .exit_when = random.OneIn(2)};
    counting.steps_early = random.OneIn(3);
    counting.tests_next = counting.steps_early && random.OneIn(2);
    const uint64_t mask = ir::BitMask(counting.bits);
    if (counting.bits >= 32 && random.OneIn(8)) {
      counting.sort = Sort::kDyadic;
      counting.start = DyadicFloat(random, counting.bits);
      counting.step_op = random.Pick({Op::kFadd, Op::kFsub});
      counting.step = DyadicFloat(random, counting.bits);
      counting.compare = random.Pick({Op::kFlt, Op::kFge, Op::kFeq, Op::kFneu});
    } else {
      counting.start =
          random.OneIn(2) ? random.Below(3) : (EdgeInteger(random, counting.bits) - random.Below(3)) & mask;
      counting.step_op = random.OneIn(6) ? random.Pick({Op::kImul, Op::kIshl, Op::kUshr, Op::kIshr})
                                         : random.Pick({Op::kIadd, Op::kIadd, Op::kIsub});
      counting.step = random.Pick<uint64_t>({1, 1, 1, 2, 3, UINT64_MAX, EdgeInteger(random, counting.bits)}) &
                      ir::BitMask(counting.step_bits());
      counting.compare = random.Pick({Op::kIlt, Op::kIge, Op::kUlt, Op::kUge, Op::kIeq, Op::kIne});
    }
    counting.limit = counting.start;
    for (uint32_t i = 0; i < trips + counting.tests_next; ++i) counting.limit = counting.Next(counting.limit);
    if (counting.sort == Sort::kBits) counting.limit = (counting.limit + random.Pick({0, 0, 1, -1, 2, -3})) & mask;
    if (counting.Trips(trips) == trips) return counting;
  }
  return {.limit = trips};
}

// Builds a loop with a phi for every cell. `body` gives the number of the pool's values that outlive the loop.
void BuildLoop(Site& site, const std::function<size_t(LoopExits&)>& body) {
  ir::Shader& shader = site.shader;
  LoopExits exits;
  exits.continues.push_back(EdgeFromHere(site));
  const NodeId loop = site.b.PushLoop();
  // They stay out of the block until all edges are made, since each new edge would bring them an undef.
  for (size_t i = 0; i < site.cells.size(); ++i) {
    if (site.cells[i].place) continue;
    site.cells[i].value = shader.Create(Op::kPhi, site.cells[i].shape, 0);
    if (!site.cells[i].reserved) site.pool.Offer(ReadCell(site, i));
  }
  const std::vector<Cell> phis = site.cells;
  LoopExits* const outer = std::exchange(site.loop, nullptr);
  site.pool.Shrink(body(exits));
  site.loop = outer;
  for (size_t i = 0; i < phis.size(); ++i) {
    if (phis[i].place) continue;
    shader.Place(phis[i].value, StartOf(shader, FirstBlock(shader, loop)));
    for (const Edge& edge : exits.continues) shader.AddPhiSrc(phis[i].value, edge.from, edge.cells[i].value);
  }
  site.b.Pop(loop);
  site.cells = phis;
  MergeEdges(site, shader[loop].next, exits.breaks);
}

struct LoopPlan {
  Counting counting;
  // At most, if the start or the limit is not a constant.
  uint32_t trips = 0;
  // Whether all invocations go round together, so that nothing but the counter's test may leave it.
  bool uniform = false;
  Value start;
  Value limit;
};

// For a loop whose test runs `most` times at most.
LoopPlan PlanLoop(Site& site, uint32_t most) {
  Random& random = site.random;
  ir::Builder& b = site.b;
  const bool varies = most >= 4 && random.OneIn(3);
  const uint32_t trips = varies ? 3
                                : std::min(most - 1, random.OneIn(16) ? random.Pick({8U, 16U, 17U, 33U})
                                                                      : random.Pick({0U, 1U, 2U, 2U, 3U, 3U, 4U, 5U}));
  const Counting counting = varies ? Counting{.steps_early = random.OneIn(2)} : DrawCounting(site, trips);
  const bool uniform = site.converged() && !varies && random.OneIn(4);
  Value start = b.Int(counting.start, counting.bits);
  Value limit = b.Int(varies ? trips : counting.limit, counting.bits);
  if (varies && site.ports != nullptr && random.OneIn(4)) {
    limit = b.Iand(UniformWord(site), limit);
  } else if (varies) {
    (random.OneIn(4) ? start : limit) = site.pool.Index(trips + 1);
  }
  return {counting, trips, uniform, start, limit};
}

Value StepCounter(Site& site, const Counting& counting, size_t counter, Value count) {
  const Value next = site.b.Alu(counting.step_op, {{count, site.b.Int(counting.step, counting.step_bits())}});
  WriteCell(site, counter, site.pool.Note(next));
  return next;
}

// A body for BuildLoop. `counter` is a cell.
size_t BuildCountedBody(Site& site, const LoopPlan& plan, size_t counter, LoopExits& exits) {
  Random& random = site.random;
  ir::Builder& b = site.b;
  const Counting& counting = plan.counting;
  const Value count = site.pool.Offer(ReadCell(site, counter));
  // What comes before the test may be used after the loop, where lanes see it from different trips.
  const bool tests_last = random.OneIn(4);
  if (tests_last) Scope(site, random.Between(1, 4));
  if (random.OneIn(3)) (random.OneIn(2) ? IntegerAlu : AssignCell)(site);
  const Value next = counting.steps_early ? StepCounter(site, counting, counter, count) : count;
  std::array<Operand, 2> operands = {counting.tests_next ? next : count, plan.limit};
  if (counting.limit_first) std::swap(operands[0], operands[1]);
  Value condition = b.Alu(counting.compare, operands);
  const bool inverted = !counting.exit_when && random.OneIn(2);
  if (inverted) condition = b.Inot(condition);
  const size_t lasting = site.pool.values().size();
  std::array<Arm, 2> arms;
  arms[counting.exit_when || inverted ? ir::kThen : ir::kElse] = {random.OneIn(8), Op::kBreak};
  site.loop = &exits;
  if (plan.uniform) arms[0].statements = arms[1].statements = 0;
  BuildIf(site, condition, true, arms);
  if (plan.uniform) site.loop = nullptr;
  exits.step = [&site, &plan, counter] {
    if (!plan.counting.steps_early) StepCounter(site, plan.counting, counter, ReadCell(site, counter));
  };
  if (!tests_last) Scope(site, random.Between(1, 5));
  if (!tests_last && random.OneIn(3)) RotateCells(site);
  if (random.OneIn(2)) WriteCell(site, 0, b.Iadd(b.Imul(ReadCell(site, 0), b.Int(3)), site.pool.Word(count)));
  exits.step();
  exits.continues.push_back(EdgeFromHere(site));
  if (random.OneIn(12)) b.Jump(Op::kContinue);
  return lasting;
}

}  // namespace

bool Branch(Site& site) {
  if (site.depth >= kMaxDepth) return false;
  BuildAnyIf(site, {{{1 + site.random.Below(3)}, {site.random.Below(3)}}});
  return true;
}

// A phi of constants that are equal, or nearly so.
bool ChooseConstant(Site& site) {
  if (site.depth >= kMaxDepth) return false;
  Random& random = site.random;
  ir::Builder& b = site.b;
  const ir::Shape shape(site.AnySize(1 | 8 | 16 | 32 | 64), random.Between(1, 4));
  const Value first = site.pool.Constant(Sort::kBits, shape);
  ir::Constant other = site.shader[first].constant;
  for (int changes = random.Between(0, 2); changes > 0; --changes)
    other[random.Below(shape.components)] = EdgeInteger(random, shape.bits);
  const NodeId branch = b.PushIf(site.pool.Condition());
  const Value second = b.Const(shape, other);
  b.Pop(branch);
  site.pool.Add(b.IfPhi(branch, second, first), {});
  return true;
}

bool EarlyExit(Site& site) {
  Random& random = site.random;
  if (site.depth > 0 && random.OneIn(3) && Discard(site)) return true;
  const std::optional<Op> jump = AnyJump(site);
  if (!jump || site.depth > kMaxDepth || (site.depth == 0 && !random.OneIn(4))) return false;
  // Two jumps leave the rest of the list unreachable.
  const bool both = site.depth > 1 && random.OneIn(12);
  BuildAnyIf(site, {{{random.Below(3), jump}, {random.OneIn(4), both ? AnyJump(site) : std::nullopt}}});
  return true;
}

bool CountedLoop(Site& site) {
  const uint32_t most = kMaxRepeats / site.repeats;
  if (site.depth >= kMaxDepth || most < 3) return false;
  const LoopPlan plan = PlanLoop(site, most);
  if (site.cells.size() < 3 && site.random.OneIn(2)) DeclareCell(site);
  const size_t counter =
      AddCell(site, {.shape = {plan.counting.bits, 1}, .sort = plan.counting.sort, .reserved = true}, plan.start);
  const size_t regions = site.regions.size();
  const size_t windows = site.windows.size();
  const uint32_t repeats = std::exchange(site.repeats, site.repeats * (plan.trips + 1));
  const bool was_uniform = std::exchange(site.uniform, plan.uniform);
  const bool could_return = std::exchange(site.may_return, site.may_return && !plan.uniform);
  BuildLoop(site, [&](LoopExits& exits) { return BuildCountedBody(site, plan, counter, exits); });
  site.cells.pop_back();
  site.regions.resize(regions);
  site.windows.resize(windows);
  site.repeats = repeats;
  site.uniform = was_uniform;
  site.may_return = could_return;
  return true;
}

// As a switch or an inlined function becomes.
bool SingleTripLoop(Site& site) {
  if (site.depth >= kMaxDepth) return false;
  const bool was_uniform = std::exchange(site.uniform, false);
  BuildLoop(site, [&](LoopExits& exits) {
    const size_t lasting = site.pool.values().size();
    site.loop = &exits;
    if (site.random.OneIn(2)) BuildAnyIf(site, {{{site.random.Below(3), Op::kBreak}, {}}});
    Scope(site, site.random.Between(1, 4));
    JumpAway(site, Op::kBreak);
    return lasting;
  });
  site.uniform = was_uniform;
  return true;
}

// The callee takes the place of its digest, two values, and perhaps one region twice.
bool CallFunction(Site& site) {
  if (site.depth >= kMaxDepth - 1 || site.repeats > kMaxRepeats / 2) return false;
  ir::Shader& shader = site.shader;
  Random& random = site.random;
  const ir::TypeId word = shader.types.Holding(kWordShape);
  std::vector<ir::Param> params = {{ir::kPointer, ir::Mode::kFunction, word},
                                   {.shape = kWordShape},
                                   {.shape = {site.AnySize(1 | 8 | 16 | 32 | 64), site.AnyCount()}}};
  std::vector<Region> regions;
  for (int count = site.regions.empty() ? 0 : random.Between(0, 2); count > 0; --count) {
    regions.push_back(!regions.empty() && random.OneIn(2) ? regions[0] : random.Pick(site.regions));
    const ir::Pointee pointee = PointeeOf(shader, regions.back().root);
    params.push_back({ir::kPointer, pointee.mode, pointee.type});
  }
  const ir::FunctionId callee = AddFunction(shader, "", params);
  const uint32_t calls = random.OneIn(3) ? 2 : 1;

  ir::Builder b(shader, {FirstBlock(shader, shader[callee].body), {}});
  Site body(b, random, site.swarm);
  body.may_return = true;
  body.depth = site.depth;
  body.repeats = site.repeats * calls;
  const Value digest = b.Emit(Op::kDerefParam, ir::kPointer, {});
  body.cells.push_back({.shape = kWordShape, .place = digest, .reserved = true});
  for (const uint32_t i : {1, 2}) body.pool.Add(b.Emit(Op::kLoadParam, params[i].shape, {}, {.index = i}));
  for (uint32_t i = 0; i < regions.size(); ++i) {
    const Value root = b.Emit(Op::kDerefParam, ir::kPointer, {}, {.index = 3 + i});
    body.regions.push_back({root, regions[i].writable, regions[i].floats});
  }
  Scope(body, random.Between(1, 3));
  if (random.OneIn(2)) BuildAnyIf(body, {{{random.Below(2), Op::kReturn}, {}}});
  Scope(body, random.Between(1, 3));
  if (random.OneIn(4)) b.Jump(Op::kReturn);

  const Value result = site.b.DerefVar(site.b.AddLocal(word));
  site.b.StoreDeref(result, site.pool.Integer());
  for (uint32_t call = 0; call < calls; ++call) {
    std::vector<Operand> arguments = {result, site.pool.Integer(), site.pool.Integer(params[2].shape)};
    for (const Region& region : regions) arguments.emplace_back(region.root);
    site.b.Emit(Op::kCall, ir::kNoResult, arguments, {.callee = callee});
  }
  site.pool.Add(site.b.LoadDeref(result));
  return true;
}

}  // namespace shrike::fuzz

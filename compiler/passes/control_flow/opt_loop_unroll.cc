// Unrolls a loop completely if some exit is known to be taken by a certain iteration. Copies of the body go in front of
// it, inside the loop, so that other breaks keep their target; the body itself becomes the last iteration, which ends
// at that exit. If other breaks remain, so does a loop that runs once, for opt_trivial_loops to turn into ifs.
// Loops with a continue are left alone: opt_if removes most of those.
#include <algorithm>

#include "compiler/analysis/loops.h"
#include "compiler/ir/clone.h"
#include "compiler/ir/query.h"
#include "compiler/ir/walk.h"
#include "compiler/passes/control_flow/control_flow.h"
#include "compiler/passes/control_flow/cost.h"
#include "compiler/passes/control_flow/jumps.h"
#include "compiler/passes/control_flow/unreachable.h"

namespace shrike::passes {
namespace {

using ir::InstrId;
using ir::NodeId;
using ir::Op;
using ir::Value;

// Unrolling then lets the array become SSA values.
bool IndexesLocalArray(const ir::Shader& shader, const analysis::InductionVariable& counter) {
  return std::ranges::any_of(Uses(shader, counter.phi), [&](ir::SrcId use) {
    const InstrId user = shader[use].user;
    return shader[user].op == Op::kDerefArray && IsLocal(PointeeOf(shader, user).mode);
  });
}

class Unroller {
 public:
  explicit Unroller(PassContext& context)
      : context_(context),
        shader_(context.shader),
        max_iterations_(context.options[0]),
        max_cost_(context.options[1]),
        early_exits_(context.options[2] != 0),
        max_shader_(context.options[3]) {}

  // Unrolls loops that do not lie in one another, inner ones first. Returns whether there was any.
  bool RunRound() {
    const analysis::Dominance& dominance = context_.analyses.dominance();
    const std::vector<analysis::Loop>& loops = context_.analyses.loops().all();
    size_ = AllInstrs(shader_).size();
    std::vector<const analysis::Loop*> chosen;
    for (size_t i = loops.size(); i-- > 0;) {
      if (!chosen.empty() && IsInside(shader_, chosen.back()->node, loops[i].node)) continue;
      if (Choose(loops[i], dominance)) chosen.push_back(&loops[i]);
    }
    if (chosen.empty()) return false;
    std::ranges::reverse(chosen);
    for (const analysis::Loop* loop : chosen) CloseLoop(shader_, dominance, loop->node);
    for (const analysis::Loop* loop : chosen) Unroll(*loop);
    context_.analyses.Invalidate();
    return true;
  }

 private:
  static uint64_t RepeatsOf(const analysis::Loop& loop) {
    return loop.limit ? loop.limit->iteration.value_or(UINT64_MAX) : UINT64_MAX;
  }

  bool Choose(const analysis::Loop& loop, const analysis::Dominance& dominance) {
    const uint64_t repeats = RepeatsOf(loop);
    const NodeId last = LastBlock(shader_, loop.node);
    if (repeats > max_iterations_ || (!loop.exact && !early_exits_)) return false;
    if (!dominance.reachable(last) || JumpOf(shader_, last) || HasJump(shader_, loop.node, Op::kContinue)) return false;

    const std::vector<InstrId> instrs = AllInstrs(shader_, loop.node);
    const uint64_t constructs = Constructs(shader_, loop.node).size();
    uint64_t cost = constructs;
    for (const InstrId instr : instrs) {
      const bool is_access = !IsSpeculatable(shader_, instr) && shader_[instr].op != Op::kPhi;
      cost += is_access ? 1 : ArithmeticCost(shader_, instr);
    }
    const bool frees_array =
        std::ranges::any_of(loop.inductions, [&](const auto& counter) { return IndexesLocalArray(shader_, counter); });
    if (repeats * cost > uint64_t{max_cost_} * (frees_array ? 4 : 1)) return false;
    const uint64_t growth = repeats * (instrs.size() + constructs);
    if (growth != 0 && size_ + growth > max_shader_) return false;
    if (!context_.MayRewrite(loop.exact ? "unroll_counted_loop" : "unroll_bounded_loop")) return false;
    size_ += growth;
    return true;
  }

  void Unroll(const analysis::Loop& loop) {
    const NodeId node = loop.node;
    const std::vector<InstrId> originals = AllInstrs(shader_, node);
    const std::vector<InstrId> phis = Phis(shader_, FirstBlock(shader_, node));
    const std::vector<Value> latch_values = EdgeValues(shader_, LastBlock(shader_, node));
    std::vector<Value> values = EdgeValues(shader_, shader_[node].previous);
    // Keeps the place between the copies and the body, as blocks are split.
    const InstrId mark = shader_.Create(Op::kUndef, {1, 1}, 0);
    shader_.Place(mark, StartOf(shader_, FirstBlock(shader_, node)));

    // Ifs, each with the arm that it is known to take.
    std::vector<std::pair<NodeId, uint32_t>> decided;
    const uint64_t repeats = RepeatsOf(loop);
    for (uint64_t iteration = 0; iteration < repeats; ++iteration) {
      for (size_t i = 0; i < phis.size(); ++i) map_.values[phis[i]] = values[i];
      CopyRange(shader_, RestOfList(shader_, After(shader_, mark)), Before(shader_, mark), map_);
      for (size_t i = 0; i < phis.size(); ++i) values[i] = map_.Lookup(latch_values[i]);
      for (const analysis::LoopExit& exit : loop.exits) {
        const InstrId jump = map_.Lookup(JumpOf(shader_, LastBlock(shader_, exit.if_node, exit.arm)));
        if (exit.exact) decided.emplace_back(shader_[shader_[jump].block].parent, 1 - exit.arm);
      }
    }
    for (const analysis::LoopExit& exit : loop.exits) {
      if (exit == loop.limit) {
        decided.emplace_back(exit.if_node, exit.arm);
        break;
      }
      if (exit.exact) decided.emplace_back(exit.if_node, 1 - exit.arm);
    }
    for (const InstrId original : originals) map_.values[original] = {};
    shader_.Erase(mark);
    for (size_t i = 0; i < phis.size(); ++i) shader_.Replace(phis[i], values[i]);
    for (const auto& [if_node, arm] : decided) InlineArm(shader_, if_node, arm);
    if (Predecessors(shader_, shader_[node].next).size() == 1) UnwrapLoop(shader_, node);
  }

  PassContext& context_;
  ir::Shader& shader_;
  uint32_t max_iterations_;
  uint32_t max_cost_;
  bool early_exits_;
  uint32_t max_shader_;
  uint64_t size_ = 0;
  // One for all loops, because it is as large as the shader.
  ir::CloneMap map_;
};

}  // namespace

bool OptLoopUnroll(PassContext& context) {
  bool changed = EraseUnreachableCode(context.shader);
  if (changed) context.analyses.Invalidate();
  Unroller unroller(context);
  while (unroller.RunRound()) changed = true;
  return changed;
}

}  // namespace shrike::passes

// Rewrites of ifs, each logged by name. None changes which lanes run an instruction together.
//
//   if_phi_of_constants   phi(true, false) after if c                becomes   c
//   if_merge_jumps        if { A break } else { B break }            becomes   if { A } else { B } break
//   if_lift_arm           if { A break } else { B }                  becomes   if { A break } B
//   if_strip_not          if !c { A } else { B }                     becomes   if c { B } else { A }
//   if_invert_empty       if c { } else { B }                        becomes   if !c { B }
//   if_merge_nested       if a { if b { A } }                        becomes   if a && b { A }
//   if_merge_exits        if a { break } if b { break }              becomes   if a || b { break }
//   if_merge_adjacent     if c { A } else { B } if c { C } else { D }   becomes   if c { A C } else { B D }
//
// opt_if.h has the others.
#include "compiler/passes/control_flow/opt_if.h"

#include <algorithm>
#include <vector>

#include "compiler/ir/builder.h"
#include "compiler/ir/control_flow.h"
#include "compiler/ir/query.h"
#include "compiler/ir/walk.h"
#include "compiler/passes/control_flow/control_flow.h"
#include "compiler/passes/control_flow/cost.h"
#include "compiler/passes/control_flow/jumps.h"
#include "compiler/passes/control_flow/unreachable.h"

namespace shrike::passes {
namespace {

using ir::InstrId;
using ir::kElse;
using ir::kThen;
using ir::NodeId;
using ir::NodeKind;
using ir::Op;
using ir::Value;

class IfOptimizer {
 public:
  explicit IfOptimizer(PassContext& context) : context_(context), shader_(context.shader) {}

  bool Run() {
    for (const ir::FunctionId function : shader_.functions.ids()) VisitArm(shader_[function].body, 0, true);
    return changed_;
  }

 private:
  // What may be run needlessly to save an if.
  static constexpr uint32_t kMaxSpeculatedCost = 4;
  // Each merge visits the phis of all the ifs merged so far.
  static constexpr size_t kMaxMergedPhis = 64;

  // In a loop that never repeats, jumps are left to opt_trivial_loops, which moves them the other way.
  void VisitArm(NodeId parent, uint32_t arm, bool move_jumps) {
    std::vector<NodeId> constructs;
    for (const NodeId node : Children(shader_, parent, arm)) {
      if (shader_[node].kind != NodeKind::kBlock) constructs.push_back(node);
    }
    for (const NodeId node : constructs) {
      if (shader_[node].kind == NodeKind::kLoop) {
        changed_ |= RemoveContinues(context_, node);
        changed_ |= PeelInitialIf(context_, node);
        VisitArm(node, 0, Repeats(shader_, node));
        continue;
      }
      VisitArm(node, kThen, move_jumps);
      VisitArm(node, kElse, move_jumps);
      ReplaceConstantPhis(node);
      if (move_jumps) MoveAroundJumps(node);
      Orient(node);
      MergeNested(node);
      const NodeId earlier = shader_[shader_[node].previous].previous;
      if (earlier && shader_[earlier].kind == NodeKind::kIf && !MergeExits(earlier, node)) MergeAdjacent(earlier, node);
    }
  }

  bool Apply(std::string_view rule) {
    const bool allowed = context_.MayRewrite(rule);
    changed_ |= allowed;
    return allowed;
  }

  ir::Builder BuilderBefore(NodeId construct) { return {shader_, {shader_[construct].previous, {}}}; }
  void SetCondition(NodeId if_node, Value value) { shader_.SetSrc(shader_[if_node].condition, 0, value); }
  bool BothFallThrough(NodeId if_node) const {
    return FallsThrough(shader_, if_node, kThen) && FallsThrough(shader_, if_node, kElse);
  }

  bool IsCheapToSpeculate(NodeId block) const {
    uint32_t cost = 0;
    return std::ranges::all_of(Instrs(shader_, block), [&](InstrId instr) {
      cost += ArithmeticCost(shader_, instr);
      return cost <= kMaxSpeculatedCost && IsSpeculatable(shader_, instr);
    });
  }

  void MoveBefore(NodeId block, NodeId construct) {
    for (const InstrId instr : Instrs(shader_, block)) {
      if (shader_[instr].op != Op::kPhi) shader_.Place(instr, {shader_[construct].previous, {}});
    }
  }

  void ReplaceConstantPhis(NodeId if_node) {
    for (const InstrId phi : Phis(shader_, shader_[if_node].next)) {
      if (shader_.shape(phi) != ir::Shape(1, 1) || shader_[phi].num_srcs != 2) continue;
      const auto if_true = AsConstant(shader_, shader_.PhiValue(phi, LastBlock(shader_, if_node, kThen)));
      const auto if_false = AsConstant(shader_, shader_.PhiValue(phi, LastBlock(shader_, if_node, kElse)));
      if (!if_true || !if_false || if_true == if_false || !Apply("if_phi_of_constants")) continue;
      const Value condition = ConditionOf(shader_, if_node);
      shader_.Replace(phi, *if_true != 0 ? condition : BuilderBefore(if_node).Inot(condition));
    }
  }

  void MoveAroundJumps(NodeId if_node) {
    const InstrId jump = JumpOf(shader_, LastBlock(shader_, if_node, kThen));
    if (jump && EndsWith(shader_, LastBlock(shader_, if_node, kElse), shader_[jump].op)) {
      if (Apply("if_merge_jumps")) MergeJumps(shader_, if_node);
      return;
    }
    const bool then_falls = FallsThrough(shader_, if_node, kThen);
    const uint32_t arm = then_falls ? kThen : kElse;
    if (then_falls == FallsThrough(shader_, if_node, kElse) || IsEmptyArm(shader_, if_node, arm)) return;
    if (!Apply("if_lift_arm")) return;
    ResolvePhisAfter(shader_, if_node, arm);
    MoveRange(shader_, ArmRange(shader_, if_node, arm), StartOf(shader_, shader_[if_node].next));
  }

  void Orient(NodeId if_node) {
    if (IsEmptyArm(shader_, if_node, kElse)) return;
    const Value condition = ConditionOf(shader_, if_node);
    if (shader_[condition].op == Op::kInot && shader_.shape(shader_.operand(condition, 0)).components == 1) {
      if (!Apply("if_strip_not")) return;
      SetCondition(if_node, shader_.operand(condition, 0));
    } else {
      if (!IsEmptyArm(shader_, if_node, kThen) || !Apply("if_invert_empty")) return;
      SetCondition(if_node, BuilderBefore(if_node).Inot(condition));
    }
    SwapArms(shader_, if_node);
  }

  void MergeNested(NodeId outer) {
    const NodeId first = FirstBlock(shader_, outer, kThen);
    const NodeId last = LastBlock(shader_, outer, kThen);
    const NodeId inner = shader_[first].next;
    if (!inner || shader_[inner].kind != NodeKind::kIf || shader_[inner].next != last) return;
    if (!IsEmptyArm(shader_, outer, kElse) || !IsEmptyArm(shader_, inner, kElse)) return;
    if (StartOf(shader_, last).before || !IsCheapToSpeculate(first)) return;
    // The two ways past the inner arm become one, so they must give the same values.
    std::vector<Value> values = EdgeValues(shader_, last);
    for (Value& value : values) {
      if (shader_[value].block == last) value = shader_.PhiValue(value, FirstBlock(shader_, inner, kElse));
    }
    if (values != EdgeValues(shader_, FirstBlock(shader_, outer, kElse)) || !Apply("if_merge_nested")) return;
    MoveBefore(first, outer);
    // A select, because the inner condition may be undefined where the outer one is false.
    ir::Builder builder = BuilderBefore(outer);
    SetCondition(outer, builder.Bcsel(ConditionOf(shader_, outer), ConditionOf(shader_, inner), builder.Bool(false)));
    InlineArm(shader_, inner, kThen);
  }

  // The jump of an if that holds nothing else, and has it in its then-arm.
  InstrId LoneJump(NodeId if_node) const {
    const NodeId block = FirstBlock(shader_, if_node, kThen);
    const InstrId jump = JumpOf(shader_, block);
    return jump == shader_[block].first_instr && IsEmptyArm(shader_, if_node, kElse) ? jump : InstrId{};
  }

  bool MergeExits(NodeId first, NodeId second) {
    const InstrId a = LoneJump(first);
    const InstrId b = LoneJump(second);
    if (!a || !b || shader_[a].op != shader_[b].op || !IsCheapToSpeculate(shader_[first].next)) return false;
    if (EdgeValues(shader_, shader_[a].block) != EdgeValues(shader_, shader_[b].block)) return false;
    if (!Apply("if_merge_exits")) return false;
    MoveBefore(shader_[first].next, first);
    ir::Builder builder = BuilderBefore(first);
    SetCondition(first, builder.Bcsel(ConditionOf(shader_, first), builder.Bool(true), ConditionOf(shader_, second)));
    InlineArm(shader_, second, kElse);
    return true;
  }

  bool IsUsedOutside(Value value, NodeId loop) const {
    return std::ranges::any_of(Uses(shader_, value),
                               [&](ir::SrcId use) { return !IsInside(shader_, UseBlock(shader_, use), loop); });
  }

  void MergeAdjacent(NodeId first, NodeId second) {
    if (ConditionOf(shader_, first) != ConditionOf(shader_, second)) return;
    const NodeId between = shader_[first].next;
    for (const InstrId instr : Instrs(shader_, between)) {
      if (shader_[instr].op != Op::kPhi && shader_[instr].op != Op::kConst) return;
    }
    const std::vector<InstrId> phis = Phis(shader_, between);
    if (phis.size() > kMaxMergedPhis || !BothFallThrough(first) || !BothFallThrough(second)) return;
    // The phis move below the second if, where a break in it would pass them by.
    const auto outlives_loop = [&](InstrId phi) { return IsUsedOutside(phi, EnclosingLoop(shader_, second)); };
    if (!phis.empty() && HasJump(shader_, second, Op::kBreak) && std::ranges::any_of(phis, outlives_loop)) return;
    if (!Apply("if_merge_adjacent")) return;
    MoveBefore(between, first);
    for (const InstrId phi : phis) {
      for (const ir::SrcId use : Uses(shader_, phi)) {
        const std::optional<uint32_t> arm = ArmOfUse(shader_, use, second);
        if (arm) shader_.SetValue(use, shader_.PhiValue(phi, LastBlock(shader_, first, *arm)));
      }
      if (!shader_.has_uses(phi)) shader_.Erase(phi);
    }
    ir::Builder builder(shader_, {});
    for (const InstrId phi : Phis(shader_, shader_[second].next)) {
      shader_.Replace(phi, builder.IfPhi(first, shader_.PhiValue(phi, LastBlock(shader_, second, kThen)),
                                         shader_.PhiValue(phi, LastBlock(shader_, second, kElse))));
    }
    for (const uint32_t arm : {kThen, kElse}) {
      MoveRange(shader_, ArmRange(shader_, second, arm), {LastBlock(shader_, first, arm), {}});
    }
    EraseRange(shader_, ConstructRange(shader_, second));
  }

  PassContext& context_;
  ir::Shader& shader_;
  bool changed_ = false;
};

}  // namespace

std::optional<uint32_t> ArmOfUse(const ir::Shader& shader, ir::SrcId use, NodeId if_node) {
  for (NodeId node = UseBlock(shader, use); node; node = shader[node].parent) {
    if (shader[node].parent == if_node) return shader[node].arm;
  }
  return std::nullopt;
}

bool OptIf(PassContext& context) {
  bool changed = EraseUnreachableCode(context.shader);
  changed |= IfOptimizer(context).Run();
  changed |= PropagateConditions(context);
  return changed;
}

}  // namespace shrike::passes

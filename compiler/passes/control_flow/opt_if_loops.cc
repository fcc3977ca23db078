// The rewrites of opt_if that reshape a loop's body.
//
//   loop_trailing_continue   loop { A continue }                        becomes   loop { A }
//   loop_continue_to_else    loop { if { A continue } else { B } C }    becomes   loop { if { A } else { B C } }
//   loop_peel_initial_if     loop { if first { A } else { B } C }       becomes   A loop { C B }
#include <utility>
#include <vector>

#include "compiler/ir/builder.h"
#include "compiler/ir/control_flow.h"
#include "compiler/ir/query.h"
#include "compiler/ir/walk.h"
#include "compiler/passes/control_flow/jumps.h"
#include "compiler/passes/control_flow/opt_if.h"
#include "compiler/passes/control_flow/unreachable.h"

namespace shrike::passes {
namespace {

using ir::InstrId;
using ir::kElse;
using ir::kThen;
using ir::NodeId;
using ir::Op;
using ir::Value;

void ContinueToElse(ir::Shader& shader, NodeId if_node, uint32_t arm) {
  const uint32_t other = 1 - arm;
  if (FallsThrough(shader, if_node, other)) SinkRest(shader, if_node, other);
  const NodeId last = LastBlock(shader, if_node, arm);
  const NodeId latch = shader[if_node].next;
  std::vector<Value> values = EdgeValues(shader, last);
  const std::vector<Value> others = EdgeValues(shader, latch);
  EraseJump(shader, JumpOf(shader, last));
  if (FallsThrough(shader, if_node, other)) {
    ir::Builder builder(shader, {});
    for (size_t i = 0; i < values.size(); ++i) {
      if (values[i] == others[i]) continue;
      values[i] =
          arm == kThen ? builder.IfPhi(if_node, values[i], others[i]) : builder.IfPhi(if_node, others[i], values[i]);
    }
  }
  SetEdgeValues(shader, latch, values);
}

// The arm that the first iteration takes, if every later one takes the other.
std::optional<uint32_t> InitialArm(const ir::Shader& shader, NodeId loop, NodeId if_node) {
  const NodeId head = FirstBlock(shader, loop);
  const NodeId latch = LastBlock(shader, loop);
  const Value condition = ConditionOf(shader, if_node);
  if (shader[condition].op != Op::kPhi || shader[condition].block != head || JumpOf(shader, latch)) return {};
  const std::optional<uint64_t> first = AsConstant(shader, shader.PhiValue(condition, shader[loop].previous));
  const std::optional<uint64_t> later = AsConstant(shader, shader.PhiValue(condition, latch));
  if (!first || !later || first == later) return {};
  for (const InstrId instr : Instrs(shader, head)) {
    if (shader[instr].op != Op::kPhi && shader[instr].op != Op::kConst) return {};
  }
  if (!FallsThrough(shader, loop, 0) || HasJump(shader, loop, Op::kContinue)) return {};
  if (!FallsThrough(shader, if_node, kThen) || !FallsThrough(shader, if_node, kElse)) return {};
  if (HasJump(shader, if_node, Op::kBreak)) return {};
  return *first != 0 ? kThen : kElse;
}

}  // namespace

bool RemoveContinues(PassContext& context, NodeId loop) {
  ir::Shader& shader = context.shader;
  bool changed = false;
  const NodeId last = LastBlock(shader, loop);
  if (EndsWith(shader, last, Op::kContinue)) {
    if (!context.MayRewrite("loop_trailing_continue")) return false;
    const std::vector<Value> values = EdgeValues(shader, last);
    EraseJump(shader, JumpOf(shader, last));
    SetEdgeValues(shader, last, values);
    changed = true;
  }
  // Backward, so that each if is still directly in the body when its turn comes.
  for (NodeId node = last; node; node = shader[node].previous) {
    if (shader[node].kind != ir::NodeKind::kIf) continue;
    for (const uint32_t arm : {kThen, kElse}) {
      if (!EndsWith(shader, LastBlock(shader, node, arm), Op::kContinue)) continue;
      if (!CanSinkRest(shader, node) || !context.MayRewrite("loop_continue_to_else")) return changed;
      ContinueToElse(shader, node, arm);
      changed = true;
    }
  }
  return changed;
}

bool PeelInitialIf(PassContext& context, NodeId loop) {
  ir::Shader& shader = context.shader;
  const NodeId head = FirstBlock(shader, loop);
  const NodeId if_node = shader[head].next;
  if (!if_node || shader[if_node].kind != ir::NodeKind::kIf) return false;
  const std::optional<uint32_t> initial = InitialArm(shader, loop, if_node);
  if (!initial || !context.MayRewrite("loop_peel_initial_if")) return false;
  const auto source_of = [&](uint32_t arm) {
    return arm == *initial ? shader[loop].previous : LastBlock(shader, loop);
  };

  // Each arm moves to before an edge into the head, and so reads what that edge brings.
  std::vector<std::pair<ir::SrcId, Value>> rewired;
  for (const InstrId instr : Instrs(shader, head)) {
    if (shader[instr].op != Op::kPhi) {
      shader.Place(instr, {shader[loop].previous, {}});
      continue;
    }
    for (const ir::SrcId use : Uses(shader, instr)) {
      if (const auto arm = ArmOfUse(shader, use, if_node))
        rewired.emplace_back(use, shader.PhiValue(instr, source_of(*arm)));
    }
  }
  for (const auto& [use, value] : rewired) shader.SetValue(use, value);
  for (const InstrId merge : Phis(shader, shader[if_node].next)) {
    const Value phi = ir::Builder(shader, {}).Phi(head, shader.shape(merge));
    for (const uint32_t arm : {*initial, 1 - *initial}) {
      shader.AddPhiSrc(phi, source_of(arm), shader.PhiValue(merge, LastBlock(shader, if_node, arm)));
    }
    shader.Replace(merge, phi);
  }
  for (const uint32_t arm : {kThen, kElse}) MoveRange(shader, ArmRange(shader, if_node, arm), {source_of(arm), {}});
  EraseRange(shader, ConstructRange(shader, if_node));
  return true;
}

}  // namespace shrike::passes

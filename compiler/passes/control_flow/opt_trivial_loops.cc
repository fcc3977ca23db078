// Turns loops that never repeat, as switches and lowered returns make them, into plain ifs. Three edits, each right on
// its own, bring the breaks together at the end of the body:
//
//   sink    if { A break } else { B } C       becomes   if { A break } else { B C }
//   spread  if { A } else { B } break         becomes   if { A break } else { B break }     if A or B holds a break
//   merge   if { A break } else { B break }   becomes   if { A } else { B } break           if neither does
//
// A loop whose only break ends its body is replaced by that body. One that would need code duplicated stays a loop.
#include <vector>

#include "compiler/ir/control_flow.h"
#include "compiler/ir/walk.h"
#include "compiler/passes/common/tree.h"
#include "compiler/passes/control_flow/control_flow.h"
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

bool SpreadBreak(ir::Shader& shader, NodeId if_node) {
  const NodeId after = shader[if_node].next;
  if (!EndsWith(shader, after, Op::kBreak) || StartOf(shader, after).before != JumpOf(shader, after)) return false;
  const std::vector<Value> results = EdgeValues(shader, after);
  for (const uint32_t arm : {kThen, kElse}) {
    const NodeId last = LastBlock(shader, if_node, arm);
    std::vector<Value> values = results;
    for (Value& value : values) {
      if (shader[value].block == after) value = shader.PhiValue(value, last);
    }
    InsertJump(shader, {last, {}}, Op::kBreak);
    SetEdgeValues(shader, last, values);
  }
  EraseJump(shader, JumpOf(shader, after));
  for (const InstrId phi : Phis(shader, after)) shader.Replace(phi, InsertUndef(shader, after, shader.shape(phi)));
  return true;
}

// Works on an arm that does not fall through. Returns whether it now ends with a break, and holds no other.
bool GatherBreaks(ir::Shader& shader, NodeId parent, uint32_t arm, bool& changed) {
  NodeId node = FirstBlock(shader, parent, arm);
  while (node && !(shader[node].kind == NodeKind::kIf && HasJump(shader, node, Op::kBreak))) node = shader[node].next;
  if (!node) return EndsWith(shader, LastBlock(shader, parent, arm), Op::kBreak);

  const bool then_falls = FallsThrough(shader, node, kThen);
  const bool else_falls = FallsThrough(shader, node, kElse);
  if (then_falls && else_falls && !SpreadBreak(shader, node)) return false;
  if (then_falls != else_falls) {
    if (!CanSinkRest(shader, node)) return false;
    SinkRest(shader, node, then_falls ? kThen : kElse);
  }
  changed |= then_falls || else_falls;
  if (!GatherBreaks(shader, node, kThen, changed) || !GatherBreaks(shader, node, kElse, changed)) return false;
  MergeJumps(shader, node);
  return changed = true;
}

}  // namespace

bool OptTrivialLoops(PassContext& context) {
  ir::Shader& shader = context.shader;
  bool changed = EraseUnreachableCode(shader);
  for (const NodeId loop : ConstructsInsideOut(shader)) {
    if (shader[loop].kind != NodeKind::kLoop || Repeats(shader, loop) || !GatherBreaks(shader, loop, 0, changed))
      continue;
    UnwrapLoop(shader, loop);
    changed = true;
  }
  return changed;
}

}  // namespace shrike::passes

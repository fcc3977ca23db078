#include "compiler/passes/control_flow/unreachable.h"

#include "compiler/ir/control_flow.h"
#include "compiler/ir/walk.h"

namespace shrike::passes {
namespace {

using ir::NodeId;
using ir::NodeKind;

bool EraseAfter(ir::Shader& shader, NodeId construct) {
  const NodeId block = shader[construct].next;
  if (!shader[block].first_instr && !shader[block].next) return false;
  EraseRange(shader, RestOfList(shader, StartOf(shader, block)));
  for (const ir::InstrId phi : Phis(shader, block)) shader.Replace(phi, InsertUndef(shader, block, shader.shape(phi)));
  return true;
}

// Returns whether the arm falls through.
bool TrimArm(ir::Shader& shader, NodeId parent, uint32_t arm, bool& changed) {
  for (NodeId node = FirstBlock(shader, parent, arm); node; node = shader[node].next) {
    if (shader[node].kind == NodeKind::kBlock) continue;
    bool is_left = false;
    for (uint32_t inner = 0; inner < NumArms(shader[node]); ++inner) is_left |= TrimArm(shader, node, inner, changed);
    if (shader[node].kind == NodeKind::kLoop) is_left = HasJump(shader, node, ir::Op::kBreak);
    if (is_left) continue;
    changed |= EraseAfter(shader, node);
    return false;
  }
  return !JumpOf(shader, LastBlock(shader, parent, arm));
}

}  // namespace

bool EraseUnreachableCode(ir::Shader& shader) {
  bool changed = false;
  for (const ir::FunctionId function : shader.functions.ids()) TrimArm(shader, shader[function].body, 0, changed);
  return changed;
}

bool FallsThrough(const ir::Shader& shader, NodeId parent, uint32_t arm) {
  const NodeId last = LastBlock(shader, parent, arm);
  const NodeId construct = shader[last].previous;
  if (shader[last].first_instr || !construct) return !JumpOf(shader, last);
  if (shader[construct].kind == NodeKind::kLoop) return HasJump(shader, construct, ir::Op::kBreak);
  return FallsThrough(shader, construct, ir::kThen) || FallsThrough(shader, construct, ir::kElse);
}

bool HasJump(const ir::Shader& shader, NodeId construct, ir::Op jump) {
  for (uint32_t arm = 0; arm < NumArms(shader[construct]); ++arm) {
    const ir::InstrId last = JumpOf(shader, LastBlock(shader, construct, arm));
    if (last && shader[last].op == jump) return true;
    for (const NodeId child : Children(shader, construct, arm)) {
      if (shader[child].kind == NodeKind::kIf && HasJump(shader, child, jump)) return true;
    }
  }
  return false;
}

}  // namespace shrike::passes

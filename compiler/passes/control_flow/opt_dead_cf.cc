// Removes the arm that a constant condition never takes, code that nothing reaches, and ifs and loops that have no
// effect and give no value. A loop that has a break is assumed to end.
#include <algorithm>

#include "compiler/ir/control_flow.h"
#include "compiler/ir/query.h"
#include "compiler/ir/walk.h"
#include "compiler/passes/common/scalar.h"
#include "compiler/passes/common/tree.h"
#include "compiler/passes/control_flow/control_flow.h"
#include "compiler/passes/control_flow/unreachable.h"

namespace shrike::passes {
namespace {

using ir::InstrId;
using ir::NodeId;
using ir::NodeKind;
using ir::Op;

bool InlineKnownArm(ir::Shader& shader, NodeId construct) {
  if (shader[construct].kind != NodeKind::kIf) return false;
  const auto [value, component] = Resolve(shader, ConditionOf(shader, construct));
  if (shader[value].op != Op::kConst && shader[value].op != Op::kUndef) return false;
  InlineArm(shader, construct, shader[value].constant[component] != 0 ? ir::kThen : ir::kElse);
  return true;
}

// Whether anything in `node` matters outside `root`. `in_loop` says that its breaks and continues stay inside.
bool Matters(const ir::Shader& shader, NodeId node, NodeId root, bool in_loop) {
  if (shader[node].kind == NodeKind::kLoop && !HasJump(shader, node, Op::kBreak)) return true;
  in_loop |= shader[node].kind == NodeKind::kLoop;
  for (uint32_t arm = 0; arm < NumArms(shader[node]); ++arm) {
    for (const NodeId child : Children(shader, node, arm)) {
      if (Matters(shader, child, root, in_loop)) return true;
    }
  }
  return std::ranges::any_of(Instrs(shader, node), [&](InstrId instr) {
    if (shader[instr].op == Op::kBreak || shader[instr].op == Op::kContinue) return !in_loop;
    return !IsRemovable(shader, instr) || std::ranges::any_of(Uses(shader, instr), [&](ir::SrcId use) {
      return !IsInside(shader, shader[shader[use].user].block, root);
    });
  });
}

bool EraseIfIdle(ir::Shader& shader, NodeId construct) {
  const InstrId following = shader[shader[construct].next].first_instr;
  if ((following && shader[following].op == Op::kPhi) || Matters(shader, construct, construct, false)) return false;
  EraseRange(shader, ConstructRange(shader, construct));
  return true;
}

}  // namespace

bool OptDeadCf(PassContext& context) {
  ir::Shader& shader = context.shader;
  bool changed = false;
  for (const NodeId construct : ConstructsInsideOut(shader)) {
    if (shader.alive(construct)) changed |= InlineKnownArm(shader, construct);
  }
  // From here on every break is reachable, so erasing a loop that has one opens no new path.
  changed |= EraseUnreachableCode(shader);
  for (const NodeId construct : ConstructsInsideOut(shader)) changed |= EraseIfIdle(shader, construct);
  return changed;
}

}  // namespace shrike::passes

// Wraps the body in a loop that runs once, and makes each return a break out of it. A return from an inner loop
// breaks out of that one first, with a phi that tells the code after it to break again. Unlike predicating the code
// after each return, this nests just one level deeper; opt_trivial_loops later makes ifs of it where that is simple.
#include <algorithm>
#include <ranges>
#include <set>
#include <vector>

#include "compiler/analysis/repair_ssa.h"
#include "compiler/ir/builder.h"
#include "compiler/ir/control_flow.h"
#include "compiler/ir/walk.h"
#include "compiler/passes/functions/functions.h"

namespace shrike::passes {
namespace {

using ir::NodeId;
using ir::Op;

bool EndsWithReturn(const ir::Shader& shader, NodeId block) {
  const ir::InstrId jump = JumpOf(shader, block);
  return jump && shader[jump].op == Op::kReturn;
}

NodeId WrapInLoop(ir::Shader& shader, NodeId body) {
  const NodeId loop = InsertLoop(shader, StartOf(shader, FirstBlock(shader, body)));
  const ir::Cursor end =
      MoveRange(shader, RestOfList(shader, StartOf(shader, shader[loop].next)), {FirstBlock(shader, loop), {}});
  InsertJump(shader, end, Op::kBreak);
  return loop;
}

// Makes breaks of the returns that lie directly in `loop`, and unless it is the wrapper, returns after it instead.
void ReturnAfter(ir::Shader& shader, NodeId loop, bool is_wrapper) {
  std::set<NodeId> returned;
  for (const NodeId block : Blocks(shader, loop)) {
    if (!EndsWithReturn(shader, block)) continue;
    EraseJump(shader, JumpOf(shader, block));
    InsertJump(shader, {block, {}}, Op::kBreak);
    returned.insert(block);
  }
  if (returned.empty() || is_wrapper) return;

  const NodeId exit = shader[loop].next;
  ir::Builder builder(shader, EndOf(shader, shader[loop].previous));
  const ir::Value yes = builder.Bool(true);
  const ir::Value no = builder.Bool(false);
  const ir::Value flag = builder.Phi(exit, {1, 1});
  for (const NodeId block : Predecessors(shader, exit))
    shader.AddPhiSrc(flag, block, returned.contains(block) ? yes : no);
  builder.Pop(loop);
  builder.PushIf(flag);
  builder.Jump(Op::kReturn);
}

bool LowerFunction(ir::Shader& shader, NodeId body) {
  const NodeId last = LastBlock(shader, body);
  const bool ends_with_return = EndsWithReturn(shader, last);
  if (ends_with_return) EraseJump(shader, JumpOf(shader, last));
  if (std::ranges::none_of(Blocks(shader, body), [&](NodeId block) { return EndsWithReturn(shader, block); })) {
    return ends_with_return;
  }
  const NodeId wrapper = WrapInLoop(shader, body);
  const std::vector<NodeId> constructs = Constructs(shader, body);
  for (const NodeId construct : std::views::reverse(constructs)) {
    if (shader[construct].kind == ir::NodeKind::kLoop) ReturnAfter(shader, construct, construct == wrapper);
  }
  return true;
}

}  // namespace

bool LowerReturns(PassContext& context) {
  ir::Shader& shader = context.shader;
  bool changed = false;
  for (const ir::FunctionId function : shader.functions.ids()) changed |= LowerFunction(shader, shader[function].body);
  if (!changed) return false;
  // The new breaks bypass definitions that used to dominate the code after their loop.
  context.analyses.Invalidate();
  analysis::RepairSsa(shader, context.analyses.dominance());
  return true;
}

}  // namespace shrike::passes

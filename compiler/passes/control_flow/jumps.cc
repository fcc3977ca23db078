#include "compiler/passes/control_flow/jumps.h"

#include <algorithm>

#include "compiler/ir/builder.h"
#include "compiler/ir/control_flow.h"
#include "compiler/ir/walk.h"
#include "compiler/passes/common/tree.h"
#include "compiler/passes/control_flow/unreachable.h"

namespace shrike::passes {

using ir::InstrId;
using ir::NodeId;
using ir::Value;

bool EndsWith(const ir::Shader& shader, NodeId block, ir::Op jump) {
  const InstrId last = shader[block].last_instr;
  return last && shader[last].op == jump;
}

bool IsEmptyArm(const ir::Shader& shader, NodeId parent, uint32_t arm) {
  const ir::Node& first = shader[FirstBlock(shader, parent, arm)];
  return !first.first_instr && !first.next;
}

bool Repeats(const ir::Shader& shader, NodeId loop) {
  return FallsThrough(shader, loop, 0) || HasJump(shader, loop, ir::Op::kContinue);
}

std::vector<Value> EdgeValues(const ir::Shader& shader, NodeId block) {
  const NodeId successor = Successors(shader, block)[0];
  if (!successor) return {};
  std::vector<Value> values = Phis(shader, successor);
  for (Value& value : values) value = shader.PhiValue(value, block);
  return values;
}

void SetEdgeValues(ir::Shader& shader, NodeId block, const std::vector<Value>& values) {
  if (values.empty()) return;
  const std::vector<InstrId> phis = Phis(shader, Successors(shader, block)[0]);
  for (size_t i = 0; i < phis.size(); ++i) shader.SetSrc(phis[i], shader.PhiPosition(phis[i], block), values[i]);
}

void ResolvePhisAfter(ir::Shader& shader, NodeId if_node, uint32_t arm) {
  const NodeId last = LastBlock(shader, if_node, arm);
  for (const InstrId phi : Phis(shader, shader[if_node].next)) shader.Replace(phi, shader.PhiValue(phi, last));
}

bool CanSinkRest(const ir::Shader& shader, NodeId if_node) {
  constexpr uint32_t kMaxDepth = 48;
  uint32_t height = 0;
  for (NodeId node = shader[if_node].next; node; node = shader[node].next) {
    if (shader[node].kind != ir::NodeKind::kBlock) height = std::max(height, Height(shader, node) + 1);
  }
  return Depth(shader, if_node) + height < kMaxDepth;
}

void SinkRest(ir::Shader& shader, NodeId if_node, uint32_t arm) {
  ResolvePhisAfter(shader, if_node, arm);
  MoveRange(shader, RestOfList(shader, StartOf(shader, shader[if_node].next)), {LastBlock(shader, if_node, arm), {}});
}

void MergeJumps(ir::Shader& shader, NodeId if_node) {
  const NodeId then_last = LastBlock(shader, if_node, ir::kThen);
  const NodeId else_last = LastBlock(shader, if_node, ir::kElse);
  const ir::Op jump = shader[JumpOf(shader, then_last)].op;
  std::vector<Value> values = EdgeValues(shader, then_last);
  const std::vector<Value> else_values = EdgeValues(shader, else_last);
  EraseJump(shader, JumpOf(shader, then_last));
  EraseJump(shader, JumpOf(shader, else_last));
  ir::Builder builder(shader, {});
  for (size_t i = 0; i < values.size(); ++i) values[i] = builder.IfPhi(if_node, values[i], else_values[i]);
  InsertJump(shader, {shader[if_node].next, {}}, jump);
  SetEdgeValues(shader, shader[if_node].next, values);
}

void UnwrapLoop(ir::Shader& shader, NodeId loop) {
  const NodeId first = FirstBlock(shader, loop);
  const NodeId last = LastBlock(shader, loop);
  for (const InstrId phi : Phis(shader, first)) shader.Replace(phi, shader.PhiValue(phi, shader[loop].previous));
  for (const InstrId phi : Phis(shader, shader[loop].next)) shader.Replace(phi, shader.PhiValue(phi, last));
  MoveRange(shader, {StartOf(shader, first), EndOf(shader, last)}, {shader[loop].previous, {}});
  EraseRange(shader, ConstructRange(shader, loop));
}

}  // namespace shrike::passes

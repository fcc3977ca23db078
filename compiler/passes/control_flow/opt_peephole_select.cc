// Flattens an if whose arms are short and may both run: their code moves before it, and its phis become selects.
#include "compiler/ir/builder.h"
#include "compiler/ir/control_flow.h"
#include "compiler/ir/query.h"
#include "compiler/ir/walk.h"
#include "compiler/passes/common/tree.h"
#include "compiler/passes/control_flow/control_flow.h"
#include "compiler/passes/control_flow/cost.h"

namespace shrike::passes {
namespace {

using ir::InstrId;
using ir::NodeId;

bool CanFlatten(const ir::Shader& shader, NodeId construct, uint32_t max_cost) {
  if (shader[construct].kind != ir::NodeKind::kIf) return false;
  uint32_t cost = 0;
  for (const ir::NodeList& arm : shader[construct].arms) {
    if (arm.first != arm.last) return false;
    for (const InstrId instr : Instrs(shader, arm.first)) {
      cost += ArithmeticCost(shader, instr);
      if (cost > max_cost || !IsSpeculatable(shader, instr)) return false;
    }
  }
  return true;
}

void Flatten(ir::Shader& shader, NodeId if_node) {
  const NodeId then_block = FirstBlock(shader, if_node, ir::kThen);
  const NodeId else_block = FirstBlock(shader, if_node, ir::kElse);
  ir::Builder builder(shader, EndOf(shader, shader[if_node].previous));
  for (const NodeId block : {then_block, else_block}) {
    for (const InstrId instr : Instrs(shader, block)) shader.Place(instr, builder.cursor);
  }
  for (const InstrId phi : Phis(shader, shader[if_node].next)) {
    shader.Replace(phi, builder.Bcsel(ConditionOf(shader, if_node), shader.PhiValue(phi, then_block),
                                      shader.PhiValue(phi, else_block)));
  }
  EraseRange(shader, ConstructRange(shader, if_node));
}

}  // namespace

bool OptPeepholeSelect(PassContext& context) {
  ir::Shader& shader = context.shader;
  bool changed = false;
  for (const NodeId construct : ConstructsInsideOut(shader)) {
    if (!CanFlatten(shader, construct, context.options[0])) continue;
    Flatten(shader, construct);
    changed = true;
  }
  return changed;
}

}  // namespace shrike::passes

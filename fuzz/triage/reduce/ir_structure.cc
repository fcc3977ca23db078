// Tactics that take control flow, effects and declarations out of IR.
#include "compiler/analysis/repair_ssa.h"
#include "compiler/ir/control_flow.h"
#include "compiler/ir/query.h"
#include "compiler/ir/walk.h"
#include "fuzz/triage/reduce/ir_edit.h"

namespace shrike::fuzz {
namespace {

// The body runs once, straight through. What the loop gave is what its last break would have given.
void UnwrapLoop(ir::Shader& shader, ir::NodeId loop) {
  std::vector<ir::InstrId> jumps;
  ir::NodeId last_exit;
  for (const ir::NodeId block : Blocks(shader, loop)) {
    const ir::InstrId jump = JumpOf(shader, block);
    if (!jump || shader[jump].op == ir::Op::kReturn || EnclosingLoop(shader, block) != loop) continue;
    jumps.push_back(jump);
    if (shader[jump].op == ir::Op::kBreak) last_exit = block;
  }
  for (const ir::InstrId phi : Phis(shader, shader[loop].next)) {
    if (last_exit) shader.Replace(phi, shader.PhiValue(phi, last_exit));
  }
  for (const ir::InstrId phi : Phis(shader, FirstBlock(shader, loop)))
    shader.Replace(phi, shader.PhiValue(phi, shader[loop].previous));
  for (const ir::InstrId jump : jumps) EraseJump(shader, jump);
  MoveRange(shader, ArmRange(shader, loop), {shader[loop].previous, {}});
  if (shader.alive(loop)) EraseRange(shader, ConstructRange(shader, loop));
}

void MendDominance(IrEdit& edit) {
  if (edit.attempt.took_any()) RepairSsa(edit.shader, analysis::Dominance(edit.shader));
}

}  // namespace

void EraseConstructs(IrEdit& edit) {
  for (const ir::NodeKind kind : {ir::NodeKind::kLoop, ir::NodeKind::kIf}) {
    for (const ir::NodeId node : edit.Constructs(kind)) {
      if (edit.Take() && edit.shader.alive(node)) EraseRange(edit.shader, ConstructRange(edit.shader, node));
    }
  }
  MendDominance(edit);
}

// From the last to the first, and unused values too.
void EraseEffects(IrEdit& edit) {
  ir::Shader& shader = edit.shader;
  std::vector<ir::InstrId> taken;
  for (auto instr = edit.instrs.rbegin(); instr != edit.instrs.rend(); ++instr) {
    const bool is_root = !shader.has_uses(*instr) || !IsRemovable(shader, *instr);
    if (is_root && shader[*instr].kind() != ir::OpKind::kJump && edit.Take()) taken.push_back(*instr);
  }
  for (const ir::InstrId instr : taken) {
    if (shader.has_uses(instr)) {
      edit.ReplaceByConstant(instr, {});
    } else {
      shader.Erase(instr);
    }
  }
}

void EraseJumps(IrEdit& edit) {
  for (const ir::InstrId instr : edit.instrs) {
    if (edit.shader[instr].kind() == ir::OpKind::kJump && edit.Take()) EraseJump(edit.shader, instr);
  }
  MendDominance(edit);
}

void KeepOneArm(IrEdit& edit, uint32_t arm) {
  for (const ir::NodeId node : edit.Constructs(ir::NodeKind::kIf)) {
    if (edit.Take() && edit.shader.alive(node)) InlineArm(edit.shader, node, arm);
  }
  MendDominance(edit);
}

void UnwrapLoops(IrEdit& edit) {
  for (const ir::NodeId loop : edit.Constructs(ir::NodeKind::kLoop)) {
    if (edit.Take() && edit.shader.alive(loop)) UnwrapLoop(edit.shader, loop);
  }
  MendDominance(edit);
}

// The function ends with the store of an earlier value, or with the ifs and loops around that.
void StoreEarlierValue(IrEdit& edit, bool unwrap) {
  ir::Shader& shader = edit.shader;
  const ir::InstrId store = MoveLastStoreUp(edit);
  if (!store) return;
  for (ir::NodeId inner = shader[store].block;;) {
    const ir::NodeId parent = shader[inner].parent;
    const bool outermost = shader[parent].kind == ir::NodeKind::kBody;
    const ir::Cursor rest = inner == shader[store].block ? After(shader, store) : StartOf(shader, shader[inner].next);
    if (unwrap || outermost) EraseRange(shader, RestOfList(shader, rest));
    if (outermost) break;
    if (unwrap && shader[parent].kind == ir::NodeKind::kIf) {
      InlineArm(shader, parent, shader[inner].arm);
    } else if (unwrap) {
      UnwrapLoop(shader, parent);
    }
    if (!shader.alive(store)) return;
    inner = unwrap ? shader[store].block : parent;
  }
  MendDominance(edit);
}

void DropDeclarations(IrEdit& edit) {
  ir::Shader& shader = edit.shader;
  ir::IdMap<ir::FunctionId, bool> called;
  ir::IdMap<ir::VarId, bool> used;
  called[shader.entry] = true;
  for (const ir::InstrId instr : edit.instrs) {
    const ir::Attributes& attrs = shader[instr].attrs;
    if (attrs.callee) called[attrs.callee] = true;
    if (attrs.var) used[attrs.var] = true;
    if (shader[instr].op != ir::Op::kDescriptor && !shader[instr].info().has(ir::Attribute::kMode)) continue;
    // A lowered access names no variable, and still needs its part of the interface.
    for (const ir::VarId id : shader.variables.ids()) {
      const ir::Variable& var = shader[id];
      used[id] |= HasDescriptor(var.mode)
                      ? shader[instr].op == ir::Op::kDescriptor && var.set == attrs.set && var.binding == attrs.binding
                      : IsInterface(var.mode) && var.mode == attrs.mode;
    }
  }
  for (const ir::VarId var : shader.variables.ids()) {
    if (!used[var] && edit.Take()) {
      shader.variables.Erase(var);
    } else if (!shader[var].initializer.empty() && edit.Take()) {
      shader[var].initializer.clear();
    }
  }
  for (const ir::FunctionId function : shader.functions.ids()) {
    if (!called[function] && edit.Take()) EraseFunction(shader, function);
  }
  for (uint32_t* bytes : {&shader.info.scratch_bytes, &shader.info.shared_bytes}) {
    if (*bytes != 0 && edit.Take()) *bytes = 0;
  }
}

}  // namespace shrike::fuzz

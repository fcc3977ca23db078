// The entry point runs once in each invocation, so a private variable that only it uses may as well be its own.
#include "compiler/ir/query.h"
#include "compiler/ir/walk.h"
#include "compiler/passes/variables/variables.h"

namespace shrike::passes {

bool LowerGlobalVarsToLocal(PassContext& context) {
  ir::Shader& shader = context.shader;
  ir::IdMap<ir::VarId, bool> stays_private;
  for (const ir::FunctionId function : shader.functions.ids()) {
    for (const ir::InstrId id : AllInstrs(shader, shader[function].body)) {
      const ir::Instr& instr = shader[id];
      if (instr.op == ir::Op::kDerefVar && function != shader.entry) stays_private[instr.attrs.var] = true;
      if (instr.op != ir::Op::kCall) continue;
      // A parameter has a fixed mode.
      for (uint32_t i = 0; i < instr.num_srcs; ++i) {
        const ir::Value argument = shader.operand(id, i);
        if (shader.shape(argument) != ir::kPointer) continue;
        if (const ir::VarId var = PointeeOf(shader, argument).var) stays_private[var] = true;
      }
    }
  }
  bool changed = false;
  for (const ir::VarId var : shader.variables.ids()) {
    if (shader[var].mode != ir::Mode::kPrivate || stays_private[var]) continue;
    shader[var].mode = ir::Mode::kFunction;
    shader[var].function = shader.entry;
    changed = true;
  }
  return changed;
}

}  // namespace shrike::passes

// Push constants keep their layout, so only their mode changes, and with it they gain a descriptor.
#include "compiler/ir/walk.h"
#include "compiler/passes/state/bindings.h"
#include "compiler/passes/state/state.h"

namespace shrike::passes {

bool LowerPushConstants(PassContext& context) {
  ir::Shader& shader = context.shader;
  bool progress = false;
  const auto make_uniform = [&](ir::Mode& mode) {
    if (mode != ir::Mode::kPush) return false;
    mode = ir::Mode::kUniform;
    return progress = true;
  };
  for (const ir::InstrId instr : AllInstrs(shader)) {
    ir::Builder b = ir::Builder::Replacing(shader, instr);
    if (shader[instr].op == ir::Op::kDerefVar && shader[shader[instr].attrs.var].mode == ir::Mode::kPush) {
      shader.SetSrc(instr, 0, b.Int(0));
    } else if (shader[instr].op == ir::Op::kLoad && make_uniform(shader[instr].attrs.mode)) {
      shader.SetSrc(instr, 1, DriverHandle(b, *context.state, driver_binding::kPushConstants));
    }
  }
  for (const ir::VarId var : shader.variables.ids()) {
    if (!make_uniform(shader[var].mode)) continue;
    shader[var].set = context.state->driver_set;
    shader[var].binding = driver_binding::kPushConstants;
    shader[var].count = 1;
  }
  for (const ir::FunctionId function : shader.functions.ids()) {
    for (ir::Param& param : shader[function].params) make_uniform(param.mode);
  }
  return progress;
}

}  // namespace shrike::passes

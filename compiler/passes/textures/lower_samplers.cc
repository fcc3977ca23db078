// A variable in image mode holds its descriptor's handle, so a load of it is the `descriptor` op.
#include <vector>

#include "compiler/ir/builder.h"
#include "compiler/ir/walk.h"
#include "compiler/passes/textures/textures.h"
#include "runtime/base/error.h"

namespace shrike::passes {

using ir::Op;

bool LowerSamplers(PassContext& context) {
  ir::Shader& shader = context.shader;
  std::vector<ir::Value> derefs = AllInstrs(shader);
  std::erase_if(derefs, [&](ir::InstrId instr) {
    return shader[instr].op != Op::kDerefVar || shader[shader[instr].attrs.var].mode != ir::Mode::kImage;
  });
  for (const ir::Value deref : derefs) {
    const ir::Variable& variable = shader[shader[deref].attrs.var];
    const ir::Value handle = ir::Builder::Replacing(shader, deref)
                                 .Emit(Op::kDescriptor, {32, 1}, {shader.operand(deref, 0)},
                                       {.set = variable.set, .binding = variable.binding});
    while (shader.has_uses(deref)) {
      const ir::InstrId load = shader[shader[deref].first_use].user;
      SHRIKE_CHECK(shader[load].op == Op::kLoadDeref, "a {} of an image variable", shader[load].info().name);
      shader.Replace(load, handle);
    }
    shader.Erase(deref);
  }
  return !derefs.empty();
}

}  // namespace shrike::passes

// Takes the projector out of a sample, by dividing its coordinate and depth reference.
#include "compiler/ir/walk.h"
#include "compiler/passes/numeric/numeric.h"

namespace shrike::passes {

bool IsProjective(const ir::Shader& shader, ir::InstrId instr) {
  return shader[instr].kind() == ir::OpKind::kTexture && shader.operand(instr, ir::kTexProjector);
}

bool LowerTex(PassContext& context) {
  ir::Shader& shader = context.shader;
  bool progress = false;
  for (const ir::InstrId instr : AllInstrs(shader)) {
    if (!IsProjective(shader, instr)) continue;
    ir::Builder b = ir::Builder::Replacing(shader, instr);
    const ir::Value projector = shader.operand(instr, ir::kTexProjector);
    for (const ir::TexSrc position : {ir::kTexCoord, ir::kTexCompare}) {
      if (const ir::Value value = shader.operand(instr, position))
        shader.SetSrc(instr, position, b.Fdiv(value, projector));
    }
    shader.SetSrc(instr, ir::kTexProjector, {});
    progress = true;
  }
  return progress;
}

}  // namespace shrike::passes

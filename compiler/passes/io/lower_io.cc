// The type of a stage input or output already has the layout of its record, so a deref is just an offset into that.
#include "compiler/passes/common/lower_derefs.h"
#include "compiler/passes/io/io.h"

namespace shrike::passes {

bool LowerIo(PassContext& context) {
  ir::Shader& shader = context.shader;
  VariableOffsets offsets;
  for (const ir::VarId var : shader.variables.ids()) offsets[var] = shader[var].offset;
  return LowerDerefs(shader, ir::IsStageIo, offsets);
}

}  // namespace shrike::passes

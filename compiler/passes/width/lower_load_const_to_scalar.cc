// Each vector const or undef becomes a vec of scalar ones.
#include <vector>

#include "compiler/ir/builder.h"
#include "compiler/ir/walk.h"
#include "compiler/passes/width/width.h"

namespace shrike::passes {

bool LowerLoadConstToScalar(PassContext& context) {
  ir::Shader& shader = context.shader;
  bool changed = false;
  for (const ir::InstrId id : AllInstrs(shader)) {
    const ir::Instr& instr = shader[id];
    if ((instr.op != ir::Op::kConst && instr.op != ir::Op::kUndef) || instr.shape.components == 1) continue;
    ir::Builder builder = ir::Builder::Replacing(shader, id);
    std::vector<ir::Operand> scalars;
    scalars.reserve(instr.shape.components);
    for (uint32_t i = 0; i < instr.shape.components; ++i) {
      scalars.emplace_back(instr.op == ir::Op::kConst ? builder.Int(instr.constant[i], instr.shape.bits)
                                                      : builder.Undef({instr.shape.bits, 1}));
    }
    shader.Replace(id, builder.Vec(scalars));
    changed = true;
  }
  return changed;
}

}  // namespace shrike::passes

// Each vector ALU instruction becomes one for each component, and a vec that opt_copy_prop mostly removes.
#include <array>
#include <span>

#include "compiler/ir/builder.h"
#include "compiler/ir/walk.h"
#include "compiler/passes/width/width.h"

namespace shrike::passes {

bool LowerAluToScalar(PassContext& context) {
  ir::Shader& shader = context.shader;
  bool changed = false;
  for (const ir::InstrId id : AllInstrs(shader)) {
    const ir::Instr& alu = shader[id];
    if (alu.kind() != ir::OpKind::kAlu || alu.shape.components == 1 || IsVec(alu.op)) continue;
    ir::Builder builder = ir::Builder::Replacing(shader, id);
    std::array<ir::Operand, ir::kMaxComponents> scalars;
    for (uint32_t component = 0; component < alu.shape.components; ++component) {
      std::array<ir::Operand, 4> operands;
      for (uint32_t i = 0; i < alu.num_srcs; ++i) operands[i] = Channel(OperandOf(shader, id, i), component);
      scalars[component] = alu.op == ir::Op::kMov
                               ? operands[0]
                               : builder.Alu(alu.op, std::span(operands).first(alu.num_srcs), alu.shape.bits);
    }
    shader.Replace(id, builder.Vec(std::span(scalars).first(alu.shape.components)));
    changed = true;
  }
  return changed;
}

}  // namespace shrike::passes

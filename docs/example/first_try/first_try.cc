// Signed division by a power of two as a shift. This version is wrong.
#include <bit>

#include "fuzz/gate/outside_pass.h"

namespace shrike {
namespace {

bool DivideByShifting(passes::PassContext& context) {
  ir::Shader& shader = context.shader;
  bool changed = false;
  for (const ir::InstrId instr : AllInstrs(shader)) {
    if (shader[instr].op != ir::Op::kIdiv) continue;
    const uint32_t bits = shader.shape(instr).bits;
    const uint64_t divisor = AsConstant(shader, shader.operand(instr, 1), shader.src(instr, 1).swizzle[0]).value_or(0);
    if (!std::has_single_bit(divisor) || ir::SignExtend(divisor, bits) < 0) continue;

    ir::Builder b = ir::Builder::Replacing(shader, instr);
    const ir::Operand dividend = OperandOf(shader, instr, 0);
    shader.Replace(instr, b.Ishr(dividend, b.Int(std::countr_zero(divisor))));
    changed = true;
  }
  return changed;
}

}  // namespace

const passes::Pass& OutsidePass() {
  static const passes::Pass kPass = {.name = "divide_by_shifting",
                                     .summary = "Turns signed division by a power of two into a shift.",
                                     .run = DivideByShifting,
                                     .needs = {passes::Property::kScalarAlu},
                                     .preserves = analysis::kDominance};
  return kPass;
}

}  // namespace shrike

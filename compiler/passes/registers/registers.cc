#include "compiler/passes/registers/registers.h"

#include <array>
#include <span>

#include "compiler/ir/walk.h"
#include "compiler/passes/pass.h"

namespace shrike::passes {

std::vector<Pass> RegisterPasses() {
  using analysis::kDominance;
  using enum Property;
  return {
      {.name = "from_ssa",
       .summary = "Turns phis into registers, which their sources share where they do not interfere.",
       .run = FromSsa,
       .options = {{"all_values", 0, 1, "Whether the values that no phi touches go into registers too."}},
       .needs = {kNoCalls},
       .establishes = {kNoPhis},
       .preserves = kDominance},
      {.name = "lower_locals_to_regs",
       .summary = "Turns function and private variables into registers and arrays of registers.",
       .run = LowerLocalsToRegs,
       .options = {{"max_bytes", 0, 1024, "The largest variable that is lowered, or 0 for any."}},
       .needs = {kNoCalls, kNoInitializers, kNoCopies},
       .preserves = kDominance},
      {.name = "lower_regs_to_ssa",
       .summary = "Turns registers into SSA values, and arrays with a dynamic index into variables.",
       .run = LowerRegsToSsa,
       .establishes = {kNoRegisters},
       .preserves = kDominance},
      {.name = "lower_vec_to_movs",
       .summary = "Turns each vec into masked writes to a register, straight from the arithmetic where it can.",
       .run = LowerVecToMovs,
       .needs = {kNoCalls},
       .establishes = {kNoVecs},
       .preserves = kDominance},
      {.name = "move_vec_src_uses_to_dest",
       .summary = "Makes arithmetic after a vec read the vec instead of its sources, so that those end there.",
       .run = MoveVecSrcUsesToDest,
       .preserves = kDominance},
      {.name = "duplicate_intrinsics",
       .summary = "Gives each user of a load from read-only memory a copy of its own, right before it.",
       .run = DuplicateIntrinsics,
       .options = {{"inputs", 1, 1, "Whether stage inputs and system values are copied."},
                   {"uniforms", 1, 1, "Whether the other loads are copied."}},
       .preserves = kDominance},
      {.name = "lower_to_source_mods",
       .summary = "Puts negations, absolute values and saturations where a back end can fold them into operands.",
       .run = LowerToSourceMods,
       .preserves = kDominance},
      {.name = "analyze_boolean_resolves",
       .summary = "Marks with a mov each Boolean that must be widened, if comparisons define only the low bit.",
       .run = AnalyzeBooleanResolves,
       .preserves = kDominance},
  };
}

ir::Value RegisterDeclarer::Declare(ir::TypeId type) {
  const ir::NodeId top = FirstBlock(shader_, shader_[shader_.entry].body);
  ir::Builder builder(shader_, {top, last_ ? shader_[last_].next : shader_[top].first_instr});
  return last_ = builder.Emit(ir::Op::kDeclReg, {32, 1}, {}, {.type = type});
}

RegisterPlace RegisterPlaceOf(const ir::Shader& shader, ir::InstrId access) {
  return {shader.operand(access, 0), shader.operand(access, 1), shader[access].attrs.base};
}

ir::Value BuildLoadReg(ir::Builder& builder, RegisterPlace place) {
  const ir::Type& type = builder.shader[builder.shader[place.reg].attrs.type];
  const ir::Shape shape = (type.is_leaf() ? type : builder.shader[type.element]).shape();
  return builder.Emit(ir::Op::kLoadReg, shape, {place.reg, place.index}, {.base = place.base});
}

void BuildStoreReg(ir::Builder& builder, RegisterPlace place, ir::Operand value, uint32_t keep) {
  builder.Emit(ir::Op::kStoreReg, ir::kNoResult, {place.reg, place.index, value},
               {.base = place.base, .keep = static_cast<uint8_t>(keep)});
}

ir::Value BuildSwizzledAlu(ir::Builder& builder, ir::Operand picked) {
  const ir::Instr& alu = builder.shader[picked.value];
  std::array<ir::Operand, 4> operands;
  for (uint32_t position = 0; position < alu.num_srcs; ++position) {
    const ir::Src& src = builder.shader.src(picked.value, position);
    operands[position] = {src.value, {}, picked.components};
    for (uint32_t i = 0; i < picked.components; ++i) operands[position].swizzle[i] = src.swizzle[picked.swizzle[i]];
  }
  return builder.Alu(alu.op, std::span(operands).first(alu.num_srcs), alu.shape.bits);
}

bool IsUsedOnlyBy(const ir::Shader& shader, ir::Value value, ir::InstrId user) {
  for (const ir::SrcId use : Uses(shader, value)) {
    if (shader[use].user != user) return false;
  }
  return true;
}

}  // namespace shrike::passes

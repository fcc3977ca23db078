// Declaring and accessing registers, and what else the passes of this folder share.
#include "compiler/passes/registers/registers.h"

#include <array>
#include <span>

#include "compiler/ir/walk.h"
#include "compiler/passes/common/scalar.h"

namespace shrike::passes {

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
  for (uint32_t i = 0; i < alu.num_srcs; ++i) operands[i] = SourceOf(builder.shader, picked, i);
  return builder.Alu(alu.op, std::span(operands).first(alu.num_srcs), alu.shape.bits);
}

bool IsUsedOnlyBy(const ir::Shader& shader, ir::Value value, ir::InstrId user) {
  for (const ir::SrcId use : Uses(shader, value)) {
    if (shader[use].user != user) return false;
  }
  return true;
}

}  // namespace shrike::passes

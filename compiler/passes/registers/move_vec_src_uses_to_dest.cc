// Once a value is in a vec, arithmetic after the vec can read it from there. The value then ends at the vec, so that
// lower_vec_to_movs can compute it in place. Only the latest vec that holds a value is tried, which keeps the pass
// linear. Constants and undefs take no register, and the sources of other vecs would only trade one mov for another.
#include "compiler/ir/query.h"
#include "compiler/ir/walk.h"
#include "compiler/passes/registers/registers.h"

namespace shrike::passes {
namespace {

// False if the vec lacks a component that the source reads.
bool ReadFromVec(ir::Shader& shader, ir::InstrId alu, uint32_t position, ir::Value vec) {
  const ir::Src& src = shader.src(alu, position);
  ir::Swizzle swizzle = {};
  for (uint32_t i = 0; i < ComponentsRead(shader[alu], position); ++i) {
    uint8_t& place = swizzle[i];
    while (shader.operand(vec, place) != src.value || shader.src(vec, place).swizzle[0] != src.swizzle[i]) {
      if (++place == shader[vec].num_srcs) return false;
    }
  }
  shader.SetSrc(alu, position, vec, swizzle);
  return true;
}

}  // namespace

bool MoveVecSrcUsesToDest(PassContext& context) {
  ir::Shader& shader = context.shader;
  const analysis::Dominance& dominance = context.analyses.dominance();
  ir::IdMap<ir::Value, ir::Value> latest_vec;
  bool changed = false;
  for (const ir::InstrId id : AllInstrs(shader)) {
    const ir::Instr& instr = shader[id];
    for (uint32_t i = 0; instr.kind() == ir::OpKind::kAlu && i < instr.num_srcs; ++i) {
      const ir::Value source = shader.operand(id, i);
      if (IsVec(instr.op)) {
        if (shader[source].op != ir::Op::kConst && shader[source].op != ir::Op::kUndef) latest_vec[source] = id;
        continue;
      }
      for (ir::Value vec = latest_vec[source];
           vec && dominance.Dominates(shader[vec].block, instr.block) && ReadFromVec(shader, id, i, vec);
           vec = latest_vec[vec]) {
        changed = true;
      }
    }
  }
  return changed;
}

}  // namespace shrike::passes

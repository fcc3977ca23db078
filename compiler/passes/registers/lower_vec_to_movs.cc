// For hardware that has write masks and no vec. The components that come from one value become one masked write to a
// register: a new one, or the one that the vec is at once stored to. If only the vec uses that value, and arithmetic
// in the same block makes it, the arithmetic is swizzled to fill those components itself. Else a mov does.
#include <vector>

#include "compiler/ir/walk.h"
#include "compiler/passes/registers/registers.h"

namespace shrike::passes {
namespace {

using ir::InstrId;
using ir::Op;
using ir::Value;

// The components of a vec that come from one value.
struct VecPart {
  uint32_t mask = 0;
  // As wide as the vec, with those components in their places.
  ir::Operand source;
};

// Those with the same value as component `first`, among the `wanted` ones.
VecPart PartOfVec(const ir::Shader& shader, InstrId vec, uint32_t first, uint32_t wanted) {
  VecPart part{.source = {shader.operand(vec, first), {}, shader.shape(vec).components}};
  for (uint32_t i = 0; i < part.source.components; ++i) {
    const bool belongs = (wanted >> i & 1) != 0 && shader.operand(vec, i) == part.source.value;
    part.mask |= belongs ? 1U << i : 0;
    part.source.swizzle[i] = shader.src(vec, belongs ? i : first).swizzle[0];
  }
  return part;
}

void LowerVec(ir::Shader& shader, InstrId vec, RegisterDeclarer& declarer) {
  const uint32_t count = shader.shape(vec).components;
  const uint32_t all = ir::BitMask(count);
  ir::Builder builder(shader, Before(shader, vec));
  if (const VecPart whole = PartOfVec(shader, vec, 0, all); whole.mask == all) {
    return shader.Replace(vec, builder.Materialize(whole.source));
  }
  const InstrId next = shader[vec].next;
  const bool stored =
      next && shader[next].op == Op::kStoreReg && shader.operand(next, 2) == vec && IsUsedOnlyBy(shader, vec, next);
  const RegisterPlace place =
      stored ? RegisterPlaceOf(shader, next) : RegisterPlace{declarer.Declare(shader.shape(vec))};
  uint32_t wanted = stored ? all & ~shader[next].attrs.keep : all;
  std::vector<Value> coalesced;
  for (uint32_t i = 0; i < count; ++i) {
    const Value value = shader.operand(vec, i);
    if ((wanted >> i & 1) == 0 || shader[value].op == Op::kUndef) continue;
    const VecPart part = PartOfVec(shader, vec, i, wanted);
    wanted &= ~part.mask;
    if (shader[value].kind() != ir::OpKind::kAlu || shader[value].block != shader[vec].block ||
        !IsUsedOnlyBy(shader, value, vec)) {
      BuildStoreReg(builder, place, part.source, all & ~part.mask);
      continue;
    }
    ir::Builder producer = ir::Builder::Replacing(shader, value);
    // What a register held before may still be read on the way to the vec.
    if (stored) producer.cursor = builder.cursor;
    BuildStoreReg(producer, place, BuildSwizzledAlu(producer, part.source), all & ~part.mask);
    coalesced.push_back(value);
  }
  if (stored) {
    shader.Erase(next);
    shader.Erase(vec);
  } else {
    shader.Replace(vec, BuildLoadReg(builder, place));
  }
  for (const Value value : coalesced) shader.Erase(value);
}

}  // namespace

bool LowerVecToMovs(PassContext& context) {
  ir::Shader& shader = context.shader;
  std::vector<InstrId> vecs = AllInstrs(shader);
  std::erase_if(vecs, [&](InstrId instr) { return !IsVec(shader[instr].op); });
  RegisterDeclarer declarer(shader);
  // In program order, so no source is a vec any more.
  for (const InstrId vec : vecs) LowerVec(shader, vec, declarer);
  return !vecs.empty();
}

}  // namespace shrike::passes

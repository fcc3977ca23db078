// Makes each use of a mov or vec read what that was made from, if it all comes from one value. An ALU source can take
// any swizzle of that value; any other needs the whole of it, in order. opt_dce then erases the moves.
#include "compiler/ir/query.h"
#include "compiler/ir/walk.h"
#include "compiler/passes/common/scalar.h"
#include "compiler/passes/values/values.h"

namespace shrike::passes {
namespace {

// Looks through one move.
bool Propagate(ir::Shader& shader, ir::InstrId user, uint32_t position) {
  const ir::Src& src = shader.src(user, position);
  if (!src.value || !IsMove(shader[src.value].op)) return false;
  const bool is_alu = shader[user].kind() == ir::OpKind::kAlu;
  const uint32_t count = is_alu ? ComponentsRead(shader[user], position) : shader.shape(src.value).components;

  ir::Value origin;
  ir::Swizzle swizzle = ir::kIdentitySwizzle;
  for (uint32_t i = 0; i < count; ++i) {
    const Scalar scalar = MovedFrom(shader, {src.value, src.swizzle[i]});
    if (origin && scalar.value != origin) return false;
    origin = scalar.value;
    swizzle[i] = scalar.component;
  }
  if (!is_alu && (swizzle != ir::kIdentitySwizzle || shader.shape(origin).components != count)) return false;
  shader.SetSrc(user, position, origin, swizzle);
  return true;
}

}  // namespace

bool OptCopyProp(PassContext& context) {
  ir::Shader& shader = context.shader;
  bool changed = false;
  for (const ir::InstrId instr : AllInstrsAndConditions(shader)) {
    for (uint32_t i = 0; i < shader[instr].num_srcs; ++i) {
      while (Propagate(shader, instr, i)) changed = true;
    }
  }
  return changed;
}

}  // namespace shrike::passes

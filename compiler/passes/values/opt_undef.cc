// Gives undefs the bits that suit best. A select with an undefined side becomes its other side, a store of an undef
// leaves the memory as it is, and arithmetic reads zero, so that it can fold.
#include <algorithm>
#include <vector>

#include "compiler/ir/builder.h"
#include "compiler/ir/query.h"
#include "compiler/ir/walk.h"
#include "compiler/passes/common/deref.h"
#include "compiler/passes/common/scalar.h"
#include "compiler/passes/values/values.h"

namespace shrike::passes {
namespace {

using ir::InstrId;
using ir::Op;

bool IsUndefined(const ir::Builder& builder, ir::Operand operand) {
  for (uint32_t i = 0; i < builder.shape(operand).components; ++i) {
    if (builder.shader[Resolve(builder.shader, operand, i).value].op != Op::kUndef) return false;
  }
  return true;
}

bool ResolveUndefs(ir::Shader& shader, InstrId id) {
  const ir::Instr& instr = shader[id];
  const bool is_store = instr.op == Op::kStoreDeref || instr.op == Op::kStore;
  if (!is_store && (instr.kind() != ir::OpKind::kAlu || IsMove(instr.op))) return false;
  ir::Builder builder = ir::Builder::Replacing(shader, id);
  const auto is_undefined = [&](uint32_t position) { return IsUndefined(builder, OperandOf(shader, id, position)); };

  if (is_store) {
    if (IsVolatile(instr.attrs.access) || !is_undefined(instr.num_srcs - 1)) return false;
    EraseWithDerefs(shader, id);
    return true;
  }
  if (instr.op == Op::kBcsel && (is_undefined(1) || is_undefined(2))) {
    shader.Replace(id, builder.Materialize(OperandOf(shader, id, is_undefined(1) ? 2 : 1)));
    return true;
  }
  bool changed = false;
  for (uint32_t i = 0; i < instr.num_srcs; ++i) {
    if (!is_undefined(i)) continue;
    shader.SetSrc(id, i, builder.IntLike(shader.operand(id, i), 0), {});
    changed = true;
  }
  return changed;
}

}  // namespace

bool OptUndef(PassContext& context) {
  bool changed = false;
  const std::vector<InstrId> instrs = AllInstrs(context.shader);
  if (std::ranges::none_of(instrs, [&](InstrId instr) { return context.shader[instr].op == Op::kUndef; })) return false;
  for (const InstrId instr : instrs) changed |= ResolveUndefs(context.shader, instr);
  return changed;
}

}  // namespace shrike::passes

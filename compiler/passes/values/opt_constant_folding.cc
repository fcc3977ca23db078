// Replaces ALU instructions whose sources are all constant, and subgroup operations that only pass a constant on.
// An engine may compute an approximate op otherwise than the folder, so folding one is an inexact rewrite.
#include <array>
#include <optional>

#include "compiler/ir/builder.h"
#include "compiler/ir/fold.h"
#include "compiler/ir/walk.h"
#include "compiler/passes/common/scalar.h"
#include "compiler/passes/values/values.h"

namespace shrike::passes {
namespace {

using ir::InstrId;
using ir::Op;

std::optional<uint64_t> FoldComponent(const ir::Shader& shader, InstrId id, uint32_t component) {
  const ir::Instr& instr = shader[id];
  if (IsMove(instr.op)) return ResolveConstant(shader, id, component);
  if (instr.kind() != ir::OpKind::kAlu) return ResolveConstant(shader, shader.operand(id, 0), component);
  std::array<ir::FoldOperand, 4> operands;
  for (uint32_t i = 0; i < instr.num_srcs; ++i) {
    const std::optional<uint64_t> value = ResolveConstant(shader, OperandOf(shader, id, i), component);
    if (!value) return std::nullopt;
    operands[i] = {*value, shader.shape(shader.operand(id, i)).bits};
  }
  return FoldAlu(instr.op, instr.shape.bits, std::span(operands).first(instr.num_srcs));
}

std::optional<ir::Constant> Fold(const ir::Shader& shader, InstrId id) {
  ir::Constant result = {};
  for (uint32_t component = 0; component < shader.shape(id).components; ++component) {
    const std::optional<uint64_t> value = FoldComponent(shader, id, component);
    if (!value) return std::nullopt;
    result[component] = *value;
  }
  return result;
}

bool PassesConstantOn(Op op) {
  return op == Op::kReadFirst || op == Op::kShuffle || op == Op::kVoteAny || op == Op::kVoteAll;
}

}  // namespace

bool OptConstantFolding(PassContext& context) {
  ir::Shader& shader = context.shader;
  const bool folds_vecs = context.options[0] != 0;
  bool changed = false;
  for (const InstrId id : AllInstrs(shader)) {
    const ir::Instr& instr = shader[id];
    if (instr.kind() != ir::OpKind::kAlu && !PassesConstantOn(instr.op)) continue;
    const bool inexact = instr.info().is(ir::op_property::kApproximate);
    if ((inexact && instr.attrs.exact) || (IsVec(instr.op) && !folds_vecs)) continue;
    const std::optional<ir::Constant> folded = Fold(shader, id);
    if (!folded || !context.MayRewrite(instr.info().name, inexact)) continue;
    shader.Replace(id, ir::Builder::Replacing(shader, id).Const(instr.shape, *folded));
    changed = true;
  }
  return changed;
}

}  // namespace shrike::passes

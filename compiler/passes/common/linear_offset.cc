#include "compiler/passes/common/linear_offset.h"

#include <utility>

#include "compiler/ir/walk.h"

namespace shrike::passes {

LinearOffsets::LinearOffsets(const ir::Shader& shader) : shader_(shader) {
  using enum ir::Op;
  // The table grows once.
  computed_[{shader.instr_limit()}].reset();
  for (const ir::InstrId id : AllInstrs(shader)) {
    const ir::Op op = shader[id].op;
    const ir::Shape shape = shader.shape(id);
    if ((op != kIadd && op != kIsub && op != kImul && op != kIshl) || shape.components != 1) continue;
    LinearOffset left = Of(OperandOf(shader, id, 0));
    LinearOffset right = Of(OperandOf(shader, id, 1));
    if (right.term.value && (op == kIadd || op == kImul)) std::swap(left, right);
    if (right.term.value) continue;
    if (op == kIadd || op == kIsub) {
      left.constant += op == kIadd ? right.constant : -right.constant;
    } else {
      const uint64_t scale = op == kImul ? right.constant : uint64_t{1} << (right.constant % shape.bits);
      left.factor *= scale;
      left.constant *= scale;
    }
    left.factor &= ir::BitMask(shape.bits);
    left.constant &= ir::BitMask(shape.bits);
    if (left.factor == 0) left.term = {};
    computed_[id] = left;
  }
}

LinearOffset LinearOffsets::Of(ir::Operand offset) const {
  if (const std::optional<uint64_t> constant = ResolveConstant(shader_, offset)) return {.constant = *constant};
  const Scalar scalar = Resolve(shader_, offset);
  return computed_[scalar.value].value_or(LinearOffset{.term = scalar, .factor = 1});
}

void SetAddress(ir::Shader& shader, ir::InstrId access, ir::Value offset, int64_t base) {
  if (base < 0 || base > INT32_MAX) {
    ir::Builder builder = ir::Builder::Replacing(shader, access);
    offset = builder.Iadd(offset, builder.IntLike(offset, std::exchange(base, 0)));
  }
  shader.SetSrc(access, 0, offset);
  shader[access].attrs.base = static_cast<uint32_t>(base);
}

}  // namespace shrike::passes

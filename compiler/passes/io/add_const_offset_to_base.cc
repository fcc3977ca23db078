// The constant part of a lowered access's offset moves into its base, so (i + 1) * 16 becomes i * 16 with a base of 16.
// A base that would be negative stays in the offset.
#include <bit>

#include "compiler/ir/query.h"
#include "compiler/ir/walk.h"
#include "compiler/passes/common/linear_offset.h"
#include "compiler/passes/io/io.h"

namespace shrike::passes {

bool AddConstOffsetToBase(PassContext& context) {
  using enum ir::Op;
  ir::Shader& shader = context.shader;
  const LinearOffsets offsets(shader);
  bool changed = false;
  for (const ir::InstrId id : AllInstrs(shader)) {
    const ir::Op op = shader[id].op;
    if (op != kLoad && op != kStore && op != kAtomic && op != kInterpolate) continue;
    const uint32_t bits = shader.shape(shader.operand(id, 0)).bits;
    const auto [term, factor, constant] = offsets.Of(shader.operand(id, 0));
    const int64_t base = ir::SignExtend(constant + shader[id].attrs.base, bits);
    if (constant == 0 || base < 0 || base > INT32_MAX) continue;
    ir::Builder builder = ir::Builder::Replacing(shader, id);
    const ir::Operand scalar = ir::Channel(term.value, term.component);
    const ir::Value rest = factor == 0                   ? builder.Int(0, bits)
                           : factor == 1                 ? builder.Materialize(scalar)
                           : std::has_single_bit(factor) ? builder.Ishl(scalar, builder.Int(std::countr_zero(factor)))
                                                         : builder.Imul(scalar, builder.Int(factor, bits));
    SetAddress(shader, id, rest, base);
    changed = true;
  }
  return changed;
}

}  // namespace shrike::passes

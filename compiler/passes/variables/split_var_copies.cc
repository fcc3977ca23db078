// Copies of structs and small arrays become copies of their scalars, vectors and large arrays.
#include "compiler/ir/query.h"
#include "compiler/ir/walk.h"
#include "compiler/passes/common/deref.h"
#include "compiler/passes/variables/split_copy.h"
#include "compiler/passes/variables/variables.h"

namespace shrike::passes {

bool SplitVarCopies(PassContext& context) {
  ir::Shader& shader = context.shader;
  const uint32_t max_scalars = context.options[0];
  const GrowthLimit limit(shader, "splitting copies");
  bool changed = false;
  for (const ir::InstrId copy : AllInstrs(shader)) {
    if (shader[copy].op != ir::Op::kCopyDeref) continue;
    if (!IsSplit(shader[PointeeOf(shader, shader.operand(copy, 0)).type], max_scalars)) continue;
    ir::Builder builder = ir::Builder::Replacing(shader, copy);
    SplitCopy(builder, shader.operand(copy, 0), shader.operand(copy, 1), max_scalars, limit,
              [&](ir::Value to, ir::Value from, const ir::Type&) {
                builder.Emit(ir::Op::kCopyDeref, ir::kNoResult, {to, from}, shader[copy].attrs);
              });
    EraseWithDerefs(shader, copy);
    changed = true;
  }
  return changed;
}

}  // namespace shrike::passes

#include "compiler/passes/variables/split_copy.h"

#include "compiler/ir/query.h"

namespace shrike::passes {

void SplitCopy(ir::Builder& builder, ir::Value to, ir::Value from, uint32_t max_scalars, const GrowthLimit& limit,
               const CopyPart& copy) {
  limit.Check();
  const ir::Shader& shader = builder.shader;
  const ir::Type& type = shader[PointeeOf(shader, to).type];
  if (!IsSplit(type, max_scalars)) {
    copy(to, from, type);
    return;
  }
  for (uint32_t i = 0; i < type.num_children(); ++i) {
    if (shader[type.child(i).type].scalars == 0) continue;
    const ir::Value to_part = builder.DerefChild(to, i);
    SplitCopy(builder, to_part, builder.DerefChild(from, i), max_scalars, limit, copy);
  }
}

}  // namespace shrike::passes

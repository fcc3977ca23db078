// Copies become a load and a store for each scalar or vector, in a loop where an array is large.
#include <ranges>
#include <vector>

#include "compiler/ir/walk.h"
#include "compiler/passes/common/counted_loop.h"
#include "compiler/passes/common/deref.h"
#include "compiler/passes/variables/split_copy.h"
#include "compiler/passes/variables/variables.h"

namespace shrike::passes {
namespace {

using ir::Value;

struct CopyLowering {
  ir::Builder builder;
  ir::Access access;
  uint32_t max_scalars;
  const GrowthLimit& limit;

  void Copy(Value whole_to, Value whole_from) {
    SplitCopy(builder, whole_to, whole_from, max_scalars, limit, [&](Value to, Value from, const ir::Type& type) {
      if (type.is_leaf()) {
        builder.StoreDeref(to, builder.LoadDeref(from, access), StoreAccess(access));
        return;
      }
      BuildCountedLoop(builder, type.length, [&](Value index) {
        const Value to_element = builder.DerefArray(to, index);
        Copy(to_element, builder.DerefArray(from, index));
      });
    });
  }
};

}  // namespace

bool LowerVarCopies(PassContext& context) {
  ir::Shader& shader = context.shader;
  const GrowthLimit limit(shader, "lowering copies");
  std::vector<ir::InstrId> copies = AllInstrs(shader);
  std::erase_if(copies, [&](ir::InstrId instr) { return shader[instr].op != ir::Op::kCopyDeref; });
  // Backwards, so that a loop splits only a short block.
  for (const ir::InstrId copy : std::views::reverse(copies)) {
    CopyLowering{ir::Builder::Replacing(shader, copy), shader[copy].attrs.access, context.options[0], limit}.Copy(
        shader.operand(copy, 0), shader.operand(copy, 1));
    EraseWithDerefs(shader, copy);
  }
  return !copies.empty();
}

}  // namespace shrike::passes

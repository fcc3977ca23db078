// The loop that the lowerings of arithmetic share.
#include "compiler/passes/numeric/numeric.h"

#include <algorithm>

#include "compiler/ir/walk.h"

namespace shrike::passes {

bool ExpandAll(ir::Shader& shader, InstrPredicate matches, ir::Value (*expand)(ir::Builder&, ir::InstrId)) {
  std::vector<ir::InstrId> pending = AllInstrs(shader);
  std::erase_if(pending, [&](ir::InstrId instr) { return !matches(shader, instr); });
  std::ranges::reverse(pending);
  const bool progress = !pending.empty();
  while (!pending.empty()) {
    const ir::InstrId instr = pending.back();
    pending.pop_back();
    const ir::InstrId older = shader[instr].previous;
    ir::Builder builder = ir::Builder::Replacing(shader, instr);
    const ir::Value replacement = expand(builder, instr);
    for (ir::InstrId made = shader[instr].previous; made != older; made = shader[made].previous) {
      const ir::OpInfo& info = shader[made].info();
      if (info.kind == ir::OpKind::kAlu && info.result.is_float()) shader[made].attrs.exact = true;
      if (matches(shader, made)) pending.push_back(made);
    }
    shader.Replace(instr, replacement);
  }
  return progress;
}

}  // namespace shrike::passes

#include "compiler/passes/common/deref.h"

#include <algorithm>

#include "compiler/ir/query.h"

namespace shrike::passes {

using ir::Op;
using ir::Value;

std::vector<DerefStep> DerefSteps(const ir::Shader& shader, Value deref) {
  std::vector<DerefStep> steps;
  for (; shader[deref].op == Op::kDerefMember || shader[deref].op == Op::kDerefArray;
       deref = shader.operand(deref, 0)) {
    steps.push_back({deref});
  }
  std::ranges::reverse(steps);
  ir::TypeId type = PointeeOf(shader, deref).type;
  for (DerefStep& step : steps) {
    step.parent = &shader[type];
    type = step.parent->child(shader[step.deref].attrs.index).type;
  }
  return steps;
}

void EraseWithDerefs(ir::Shader& shader, ir::InstrId instr) {
  std::vector<Value> derefs;
  for (uint32_t i = 0; i < shader[instr].num_srcs; ++i) {
    const Value source = shader.operand(instr, i);
    if (source && shader.shape(source) == ir::kPointer) derefs.push_back(source);
  }
  shader.Erase(instr);
  for (const Value deref : derefs) {
    if (shader.alive(deref) && !shader.has_uses(deref)) EraseWithDerefs(shader, deref);
  }
}

}  // namespace shrike::passes

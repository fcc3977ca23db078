#include "compiler/passes/common/deref.h"

#include <algorithm>

#include "compiler/ir/query.h"
#include "compiler/passes/common/scalar.h"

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

std::optional<uint32_t> KnownChild(const ir::Shader& shader, DerefStep step) {
  if (shader[step.deref].op == Op::kDerefMember) return shader[step.deref].attrs.index;
  const uint32_t length = step.parent->length != 0 ? step.parent->length : ir::kMaxTypeBytes / step.parent->stride;
  const std::optional<uint64_t> index = ResolveConstant(shader, shader.operand(step.deref, 1));
  if (!index || *index >= length) return std::nullopt;
  return static_cast<uint32_t>(*index);
}

Value RepeatSteps(ir::Builder& builder, Value start, std::span<const DerefStep> steps) {
  for (const DerefStep step : steps) {
    const ir::Instr& link = builder.shader[step.deref];
    start = link.op == Op::kDerefMember ? builder.DerefMember(start, link.attrs.index)
                                        : builder.DerefArray(start, builder.shader.operand(step.deref, 1));
  }
  return start;
}

void ReplaceDerefSource(ir::Shader& shader, ir::InstrId instr, uint32_t position, Value deref) {
  const Value old = shader.operand(instr, position);
  shader.SetSrc(instr, position, deref);
  if (!shader.has_uses(old)) EraseWithDerefs(shader, old);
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

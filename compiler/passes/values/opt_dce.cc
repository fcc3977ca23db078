// Mark and sweep from the instructions that have an effect and the conditions of ifs, so dead cycles of phis go too.
#include <vector>

#include "compiler/ir/query.h"
#include "compiler/ir/walk.h"
#include "compiler/passes/values/values.h"

namespace shrike::passes {

using ir::InstrId;

bool OptDce(PassContext& context) {
  ir::Shader& shader = context.shader;
  std::vector<InstrId> instrs = AllInstrsAndConditions(shader);
  std::vector<uint8_t> live(shader.instr_limit());
  std::vector<InstrId> pending;
  const auto mark = [&](InstrId instr) {
    if (!instr || live[instr.index] != 0) return;
    live[instr.index] = 1;
    pending.push_back(instr);
  };

  for (const InstrId instr : instrs) {
    if (!IsRemovable(shader, instr)) mark(instr);
  }
  while (!pending.empty()) {
    const InstrId instr = pending.back();
    pending.pop_back();
    for (uint32_t i = 0; i < shader[instr].num_srcs; ++i) mark(shader.operand(instr, i));
  }

  std::erase_if(instrs, [&](InstrId instr) { return live[instr.index] != 0; });
  for (const InstrId instr : instrs) {
    for (uint32_t i = 0; i < shader[instr].num_srcs; ++i) shader.SetValue(shader[instr].src_id(i), {});
  }
  for (const InstrId instr : instrs) shader.Erase(instr);
  return !instrs.empty();
}

}  // namespace shrike::passes

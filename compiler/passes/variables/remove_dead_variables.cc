// A variable outside the interface is dead if nothing can read it: its derefs only lead to plain stores and copies
// into it. Aliased shared variables live and die together.
#include <algorithm>
#include <ranges>
#include <vector>

#include "compiler/ir/query.h"
#include "compiler/ir/walk.h"
#include "compiler/passes/common/deref.h"
#include "compiler/passes/variables/variables.h"

namespace shrike::passes {
namespace {

using ir::InstrId;
using ir::Op;
using ir::VarId;

VarId VariableOf(const ir::Shader& shader, ir::Value value) {
  return value && shader.shape(value) == ir::kPointer ? PointeeOf(shader, value).var : VarId{};
}

bool IsPlainWrite(const ir::Instr& instr) {
  return (instr.op == Op::kStoreDeref || instr.op == Op::kCopyDeref) && !IsVolatile(instr.attrs.access);
}

std::vector<VarId> FindDeadVariables(const ir::Shader& shader, const std::vector<InstrId>& instrs) {
  ir::IdMap<VarId, bool> read;
  bool aliased_read = false;
  for (const InstrId id : instrs) {
    if (shader[id].kind() != ir::OpKind::kIntrinsic && shader[id].op != Op::kCall) continue;
    for (uint32_t i = IsPlainWrite(shader[id]) ? 1 : 0; i < shader[id].num_srcs; ++i) {
      if (const VarId var = VariableOf(shader, shader.operand(id, i))) {
        read[var] = true;
        aliased_read |= shader[var].aliased;
      }
    }
  }
  std::vector<VarId> dead = shader.variables.ids();
  std::erase_if(dead, [&](VarId var) {
    return IsInterface(shader[var].mode) || (shader[var].aliased ? aliased_read : read[var]);
  });
  return dead;
}

}  // namespace

bool RemoveDeadVariables(PassContext& context) {
  ir::Shader& shader = context.shader;
  if (std::ranges::all_of(shader.variables.ids(), [&](VarId var) { return IsInterface(shader[var].mode); }))
    return false;
  const std::vector<InstrId> instrs = AllInstrs(shader);
  const std::vector<VarId> dead = FindDeadVariables(shader, instrs);
  if (dead.empty()) return false;
  for (const InstrId id : std::views::reverse(instrs)) {
    const VarId var = VariableOf(shader, IsPlainWrite(shader[id]) ? shader.operand(id, 0) : id);
    if (std::ranges::binary_search(dead, var)) shader.Erase(id);
  }
  for (const VarId var : dead) shader.variables.Erase(var);
  return true;
}

}  // namespace shrike::passes

// For hardware that reads uniforms and inputs as operands, where a load is free but holding its result is not. A copy
// runs only after the original would have, and with the same sources, so it cannot fault where that did not. A load
// that feeds another is left where it is for that use, or chains of them would multiply.
#include <ranges>

#include "compiler/ir/clone.h"
#include "compiler/ir/query.h"
#include "compiler/ir/walk.h"
#include "compiler/passes/registers/registers.h"

namespace shrike::passes {
namespace {

bool IsDuplicable(const ir::Shader& shader, ir::InstrId id, bool inputs, bool uniforms) {
  using enum ir::Op;
  const ir::Instr& instr = shader[id];
  if (instr.op == kSystemValue || instr.op == kInterpolate || instr.op == kInterpolateDeref) return inputs;
  if ((instr.op != kLoad && instr.op != kLoadDeref) || !IsReorderable(shader, id)) return false;
  const ir::Mode mode = instr.op == kLoad ? instr.attrs.mode : PointeeOf(shader, shader.operand(id, 0)).mode;
  return IsStageInput(mode) ? inputs : uniforms;
}

}  // namespace

bool DuplicateIntrinsics(PassContext& context) {
  ir::Shader& shader = context.shader;
  const std::vector<ir::InstrId> instrs = AllInstrsAndConditions(shader);
  ir::IdMap<ir::InstrId, bool> duplicable;
  // For a load, the first instruction after it in its block that is not one.
  ir::IdMap<ir::InstrId, ir::InstrId> follower;
  for (const ir::InstrId instr : std::views::reverse(instrs)) {
    if (!IsDuplicable(shader, instr, context.options[0] != 0, context.options[1] != 0)) continue;
    duplicable[instr] = true;
    const ir::InstrId next = shader[instr].next;
    const ir::InstrId after = duplicable.Get(next) ? follower[next] : next;
    follower[instr] = after;
  }

  bool changed = false;
  ir::CloneMap unmapped;
  for (const ir::InstrId user : instrs) {
    if (duplicable[user]) continue;
    // The sources of a phi are needed in different places.
    const bool is_phi = shader[user].op == ir::Op::kPhi;
    for (uint32_t i = 0; i < shader[user].num_srcs; ++i) {
      const ir::Value load = shader.operand(user, i);
      if (!duplicable.Get(load)) continue;
      const ir::Cursor place = BeforeUse(shader, shader[user].src_id(i));
      const bool own = is_phi ? shader.has_one_use(load) : IsUsedOnlyBy(shader, load, user);
      if (own && shader[load].block == place.block && follower[load] == place.before) continue;
      const ir::Value copy = CopyInstr(shader, load, place, unmapped);
      unmapped.values[load] = {};
      for (uint32_t same = i; same < (is_phi ? i + 1 : shader[user].num_srcs); ++same) {
        if (shader.operand(user, same) == load) shader.SetValue(shader[user].src_id(same), copy);
      }
      if (!shader.has_uses(load)) shader.Erase(load);
      changed = true;
    }
  }
  return changed;
}

}  // namespace shrike::passes

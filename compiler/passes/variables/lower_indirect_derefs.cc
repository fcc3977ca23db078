// In a small function or private variable, an access through a dynamic index becomes one access to each element, with
// selects, so that lower_vars_to_ssa can promote the array. The other elements are in range and belong to this
// invocation alone, so reading them and writing them back is harmless.
#include <algorithm>
#include <span>
#include <vector>

#include "compiler/ir/builder.h"
#include "compiler/ir/query.h"
#include "compiler/ir/walk.h"
#include "compiler/passes/common/deref.h"
#include "compiler/passes/common/disjoint_types.h"
#include "compiler/passes/common/growth.h"
#include "compiler/passes/common/scalar.h"
#include "compiler/passes/variables/variables.h"

namespace shrike::passes {
namespace {

using ir::Op;
using ir::Value;

// Components of vectors are left to lower_vars_to_ssa.
bool IsIndirect(const ir::Shader& shader, DerefStep step) {
  return step.parent->kind == ir::Type::Kind::kArray && !ResolveConstant(shader, shader.operand(step.deref, 1));
}

// A place that an access may mean, and the condition under which it does. Without a condition, it always does.
struct Candidate {
  Value deref;
  Value condition = {};
};

std::vector<Candidate> BuildCandidates(ir::Builder& builder, Value root, std::span<const DerefStep> steps) {
  const ir::Shader& shader = builder.shader;
  std::vector<Candidate> candidates = {{root}};
  for (const DerefStep step : steps) {
    for (const auto [parent, condition] : std::exchange(candidates, {})) {
      if (!IsIndirect(shader, step)) {
        candidates.push_back({RepeatSteps(builder, parent, {&step, 1}), condition});
        continue;
      }
      for (uint32_t i = 0; i < step.parent->length; ++i) {
        const Value element = builder.Int(i);
        const Value picked = builder.Ieq(shader.operand(step.deref, 1), element);
        candidates.push_back(
            {builder.DerefArray(parent, element), condition ? builder.Iand(condition, picked) : picked});
      }
    }
  }
  return candidates;
}

void LowerAccess(ir::Shader& shader, ir::InstrId access, Value root, std::span<const DerefStep> steps) {
  ir::Builder builder = ir::Builder::Replacing(shader, access);
  Value loaded;
  for (const auto [deref, condition] : BuildCandidates(builder, root, steps)) {
    const Value old = builder.LoadDeref(deref);
    if (shader[access].op == Op::kLoadDeref) {
      loaded = loaded ? builder.Bcsel(condition, old, loaded) : old;
    } else {
      builder.StoreDeref(deref, builder.Bcsel(condition, shader.operand(access, 1), old));
    }
  }
  if (loaded) shader.ReplaceUses(access, loaded);
  EraseWithDerefs(shader, access);
}

}  // namespace

bool LowerIndirectDerefs(PassContext& context) {
  ir::Shader& shader = context.shader;
  const uint32_t max_scalars = context.options[0];
  const GrowthLimit limit(shader, "lowering dynamic indices");
  DisjointTypes disjoint(shader.types);
  bool changed = false;
  for (const ir::InstrId id : AllInstrs(shader)) {
    const ir::Instr& instr = shader[id];
    if ((instr.op != Op::kLoadDeref && instr.op != Op::kStoreDeref) || IsVolatile(instr.attrs.access)) continue;
    const ir::Pointee pointee = PointeeOf(shader, shader.operand(id, 0));
    if (!pointee.var || !IsLocal(pointee.mode)) continue;
    const ir::TypeId type = shader[pointee.var].type;
    if (shader[type].scalars > max_scalars || !disjoint.contains(type)) continue;
    const std::vector<DerefStep> steps = DerefSteps(shader, shader.operand(id, 0));
    if (std::ranges::none_of(steps, [&](DerefStep step) { return IsIndirect(shader, step); })) continue;
    LowerAccess(shader, id, pointee.root, steps);
    limit.Check();
    changed = true;
  }
  return changed;
}

}  // namespace shrike::passes

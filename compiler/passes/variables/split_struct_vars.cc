// Each member of a function or private struct becomes a variable. The arrays around a struct move to its members, so
// s[i].a[j] becomes s.a[i][j]. A variable stays whole if a copy or a call takes a part that holds a struct.
#include <map>
#include <ranges>
#include <string>
#include <utility>
#include <vector>

#include "compiler/ir/builder.h"
#include "compiler/ir/query.h"
#include "compiler/ir/walk.h"
#include "compiler/passes/common/deref.h"
#include "compiler/passes/common/disjoint_types.h"
#include "compiler/passes/variables/variables.h"

namespace shrike::passes {
namespace {

using ir::Op;
using ir::Value;
using ir::VarId;

bool HoldsStruct(const ir::Shader& shader, ir::TypeId type) {
  while (shader[type].element) type = shader[type].element;
  return shader[type].kind == ir::Type::Kind::kStruct;
}

// By the old variable, and the members that lead to the new one.
using MemberVariables = std::map<std::pair<VarId, std::vector<uint32_t>>, VarId>;

Value BuildMemberDeref(ir::Shader& shader, Value deref, MemberVariables& made) {
  const ir::Pointee pointee = PointeeOf(shader, deref);
  std::vector<uint32_t> members;
  std::vector<DerefStep> elements;
  for (const DerefStep step : DerefSteps(shader, deref)) {
    if (shader[step.deref].op == Op::kDerefMember) {
      members.push_back(shader[step.deref].attrs.index);
    } else {
      elements.push_back(step);
    }
  }
  VarId& var = made[{pointee.var, members}];
  if (!var) {
    ir::Variable variable = shader[pointee.var];
    for (const uint32_t member : members) variable.name += "." + std::to_string(member);
    variable.type = pointee.type;
    for (const DerefStep step : std::views::reverse(elements)) {
      variable.type = shader.types.Array(variable.type, step.parent->length);
    }
    var = shader.variables.Add(std::move(variable));
  }
  ir::Builder builder = ir::Builder::Replacing(shader, deref);
  return RepeatSteps(builder, builder.DerefVar(var), elements);
}

}  // namespace

bool SplitStructVars(PassContext& context) {
  ir::Shader& shader = context.shader;
  DisjointTypes disjoint(shader.types);
  // Those that lead to a struct, and the first that do not.
  std::vector<Value> derefs;
  ir::IdMap<VarId, bool> stays;
  for (const Value id : AllInstrs(shader)) {
    if (shader[id].kind() != ir::OpKind::kDeref) continue;
    const ir::Pointee pointee = PointeeOf(shader, id);
    if (!pointee.var || !IsLocal(pointee.mode)) continue;
    const ir::Variable& variable = shader[pointee.var];
    const bool holds_struct = HoldsStruct(shader, pointee.type);
    if (!holds_struct && shader[id].op != Op::kDerefMember) continue;
    if (!variable.initializer.empty() || !disjoint.contains(variable.type)) continue;
    derefs.push_back(id);
    for (const ir::SrcId use : Uses(shader, id)) {
      stays[pointee.var] |= holds_struct && shader[shader[use].user].kind() != ir::OpKind::kDeref;
    }
  }
  std::erase_if(derefs, [&](Value deref) { return stays[PointeeOf(shader, deref).var]; });

  MemberVariables made;
  std::vector<VarId> split;
  for (const Value deref : derefs) {
    if (shader[deref].op == Op::kDerefVar) split.push_back(shader[deref].attrs.var);
    if (HoldsStruct(shader, PointeeOf(shader, deref).type)) continue;
    shader.ReplaceUses(deref, BuildMemberDeref(shader, deref, made));
  }
  for (const Value deref : std::views::reverse(derefs)) shader.Erase(deref);
  for (const VarId var : split) {
    if (shader.variables.alive(var)) shader.variables.Erase(var);
  }
  return !derefs.empty();
}

}  // namespace shrike::passes

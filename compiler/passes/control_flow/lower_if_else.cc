// If-conversion, for hardware with predicates in place of branches. Both arms run, and phis become selects. An access
// to an invocation's own variable or register is made harmless: a dynamic index becomes 0, and a store writes back the
// old value, where the arm is not taken.
//
// Everything else that may not be speculated (buffers, shared memory, images, subgroup ops, discards, calls) ends up in
// a guard: an if with one block of such instructions, no else and no nesting, which is how the IR spells a predicate.
// An if that holds a loop or a jump remains, with the ifs inside it flattened.
#include <algorithm>
#include <vector>

#include "compiler/analysis/divergence.h"
#include "compiler/ir/builder.h"
#include "compiler/ir/control_flow.h"
#include "compiler/ir/query.h"
#include "compiler/ir/walk.h"
#include "compiler/passes/control_flow/control_flow.h"
#include "compiler/passes/control_flow/jumps.h"

namespace shrike::passes {
namespace {

using ir::InstrId;
using ir::kElse;
using ir::kThen;
using ir::NodeId;
using ir::NodeKind;
using ir::Op;
using ir::Value;

bool IsOwnAccess(const ir::Shader& shader, InstrId id) {
  const ir::Instr& instr = shader[id];
  if (instr.op == Op::kLoadReg || instr.op == Op::kStoreReg) return !shader.operand(id, 1);
  if (instr.op != Op::kLoadDeref && instr.op != Op::kStoreDeref) return false;
  const ir::Pointee pointee = PointeeOf(shader, shader.operand(id, 0));
  // The invocations of a patch read each other's outputs.
  const bool is_own_output = pointee.mode == ir::Mode::kOutput && shader.info.stage != Stage::kTessControl;
  return pointee.var && !IsVolatile(instr.attrs.access) &&
         (IsLocal(pointee.mode) || pointee.mode == ir::Mode::kInput || is_own_output);
}

bool NeedsGuard(const ir::Shader& shader, InstrId id) {
  return !IsSpeculatable(shader, id) && !IsOwnAccess(shader, id);
}

bool IsGuard(const ir::Shader& shader, NodeId if_node) {
  const NodeId block = FirstBlock(shader, if_node, kThen);
  return shader[block].first_instr && !shader[block].next && IsEmptyArm(shader, if_node, kElse) &&
         std::ranges::all_of(Instrs(shader, block), [&](InstrId id) { return NeedsGuard(shader, id); });
}

bool HoldsLoopOrJump(const ir::Shader& shader, NodeId node) {
  for (uint32_t arm = 0; arm < NumArms(shader[node]); ++arm) {
    for (const NodeId child : Children(shader, node, arm)) {
      if (HoldsLoopOrJump(shader, child)) return true;
    }
  }
  return shader[node].kind == NodeKind::kLoop || JumpOf(shader, node);
}

// Moves all that an if holds to the place before it.
class IfFlattener {
 public:
  IfFlattener(ir::Shader& shader, NodeId root) : shader_(shader), root_(root) {}

  void Run() {
    FlattenIf(root_, {});
    EraseRange(shader_, ConstructRange(shader_, root_));
  }

 private:
  // Closes the open guard, whose results may be needed from here on.
  ir::Builder Unguarded() {
    ir::Builder builder(shader_, {shader_[root_].previous, {}});
    if (!guard_) return builder;
    const NodeId block = FirstBlock(shader_, guard_, kThen);
    for (const Value value : Instrs(shader_, block)) {
      std::vector<ir::SrcId> later;
      for (const ir::SrcId use : Uses(shader_, value)) {
        if (UseBlock(shader_, use) != block) later.push_back(use);
      }
      if (later.empty()) continue;
      const Value undef = ir::Builder(shader_, {shader_[guard_].previous, {}}).Undef(shader_.shape(value));
      const Value phi = builder.IfPhi(guard_, value, undef);
      for (const ir::SrcId use : later) shader_.SetValue(use, phi);
    }
    guard_ = {};
    return builder;
  }

  // `outer` is the predicate of the if itself, and none for the root.
  void FlattenIf(NodeId if_node, Value outer) {
    for (const uint32_t arm : {kThen, kElse}) {
      if (IsEmptyArm(shader_, if_node, arm)) continue;
      ir::Builder builder = Unguarded();
      Value predicate = ConditionOf(shader_, if_node);
      if (arm == kElse) predicate = builder.Inot(predicate);
      // A select, because the condition may be undefined where the if is not reached.
      if (outer) predicate = builder.Bcsel(outer, predicate, builder.Bool(false));
      for (const NodeId node : Children(shader_, if_node, arm)) {
        if (shader_[node].kind == NodeKind::kIf) FlattenIf(node, predicate);
        for (const InstrId instr : Instrs(shader_, node)) FlattenInstr(instr, predicate);
      }
    }
    ir::Builder builder = Unguarded();
    for (const InstrId phi : Phis(shader_, shader_[if_node].next)) {
      shader_.Replace(
          phi, builder.Bcsel(ConditionOf(shader_, if_node), shader_.PhiValue(phi, LastBlock(shader_, if_node, kThen)),
                             shader_.PhiValue(phi, LastBlock(shader_, if_node, kElse))));
    }
  }

  void FlattenInstr(InstrId id, Value predicate) {
    if (NeedsGuard(shader_, id)) {
      if (!guard_) guard_ = InsertIf(shader_, {shader_[root_].previous, {}}, predicate);
      return shader_.Place(id, {FirstBlock(shader_, guard_, kThen), {}});
    }
    ir::Builder builder = Unguarded();
    const ir::Instr& instr = shader_[id];
    if (instr.op == Op::kLoadDeref || instr.op == Op::kStoreDeref) {
      shader_.SetSrc(id, 0, InBounds(builder, shader_.operand(id, 0), predicate));
    }
    if (instr.op == Op::kStoreDeref || instr.op == Op::kStoreReg) {
      const Value place = shader_.operand(id, 0);
      const Value data = shader_.operand(id, instr.num_srcs - 1);
      const Value old = instr.op == Op::kStoreDeref
                            ? builder.LoadDeref(place)
                            : builder.Emit(Op::kLoadReg, shader_.shape(data), {place}, {.base = instr.attrs.base});
      shader_.SetSrc(id, instr.num_srcs - 1, builder.Bcsel(predicate, data, old));
    }
    shader_.Place(id, builder.cursor);
  }

  // The same place where the predicate holds, and one inside the variable where it does not.
  Value InBounds(ir::Builder& builder, Value deref, Value predicate) {
    if (shader_[deref].op == Op::kDerefVar) return deref;
    const Value old_parent = shader_.operand(deref, 0);
    const Value parent = InBounds(builder, old_parent, predicate);
    if (shader_[deref].op == Op::kDerefMember) {
      return parent == old_parent ? deref : builder.DerefMember(parent, shader_[deref].attrs.index);
    }
    const Value index = shader_.operand(deref, 1);
    if (AsConstant(shader_, index).value_or(UINT64_MAX) >= shader_[PointeeOf(shader_, parent).type].length) {
      return builder.DerefArray(parent, builder.Bcsel(predicate, index, builder.Int(0)));
    }
    return parent == old_parent ? deref : builder.DerefArray(parent, index);
  }

  ir::Shader& shader_;
  NodeId root_;
  // The guard that the last instruction went into, if any.
  NodeId guard_;
};

// The outermost ifs to flatten. With a divergence analysis, only the divergent ones.
void FindIfsToFlatten(const ir::Shader& shader, NodeId node, const analysis::Divergence* divergence,
                      std::vector<NodeId>& found) {
  if (shader[node].kind == NodeKind::kIf && (divergence == nullptr || divergence->divergent(node)) &&
      !HoldsLoopOrJump(shader, node)) {
    if (!IsGuard(shader, node)) found.push_back(node);
    return;
  }
  for (uint32_t arm = 0; arm < NumArms(shader[node]); ++arm) {
    for (const NodeId child : Children(shader, node, arm)) FindIfsToFlatten(shader, child, divergence, found);
  }
}

}  // namespace

bool LowerIfElse(PassContext& context) {
  ir::Shader& shader = context.shader;
  const analysis::Divergence* divergence = context.options[0] != 0 ? nullptr : &context.analyses.divergence();
  std::vector<NodeId> ifs;
  for (const ir::FunctionId function : shader.functions.ids()) {
    FindIfsToFlatten(shader, shader[function].body, divergence, ifs);
  }
  for (const NodeId if_node : ifs) IfFlattener(shader, if_node).Run();
  return !ifs.empty();
}

}  // namespace shrike::passes

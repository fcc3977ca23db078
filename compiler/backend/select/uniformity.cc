// Every value starts as scalar. Those that are divergent or have no scalar instruction are not, nor is anything that is
// computed from them. Selection still looks at where each source really is, so a wrong guess costs only a move.
//
// The scalar cache does not see what the vector unit stores. So writable memory is read through it only before the
// first store, atomic or barrier that can have run.
#include "compiler/backend/select/uniformity.h"

#include <vector>

#include "compiler/ir/walk.h"

namespace shrike::backend {
namespace {

using ir::Mode;
using ir::NodeId;
using ir::NodeKind;
using ir::Op;

// These give a scalar, wherever their sources are.
bool GathersLanes(Op op) {
  return op == Op::kBallot || op == Op::kVoteAny || op == Op::kVoteAll || op == Op::kReadFirst;
}

bool MayChangeGlobalMemory(const ir::Instr& instr) {
  if (instr.op == Op::kStore) return instr.attrs.mode == Mode::kStorage || instr.attrs.mode == Mode::kGlobal;
  if (instr.op == Op::kLoad || instr.op == Op::kImageLoad) return instr.attrs.access > ir::Access::kReadOnly;
  return instr.op == Op::kBarrier || instr.info().is(ir::op_property::kWritesMemory);
}

bool CanLoadAsScalar(const ir::Instr& load, bool written) {
  if (load.shape.bits < 32) return false;
  if (load.attrs.mode != Mode::kStorage && load.attrs.mode != Mode::kGlobal) return IsReadOnly(load.attrs.mode);
  return !written || load.attrs.access == ir::Access::kReadOnly;
}

}  // namespace

Uniformity::Uniformity(const ir::Shader& shader) : shader_(shader), divergence_(shader) {
  const NodeId body = shader[shader.entry].body;
  FindEffects(body);
  bool written = false;
  MarkWithoutScalarForm(body, written);
}

bool Uniformity::masked(NodeId construct) const {
  if (divergence_.divergent(construct)) return true;
  return shader_[construct].kind == NodeKind::kLoop && (masks_continues(construct) || terminates(construct));
}

bool Uniformity::entered_together(NodeId block) const {
  const NodeId before = shader_[block].previous;
  if (!before) return !masks_continues(shader_[block].parent);
  if (!masked(before)) return true;
  return shader_[before].kind == NodeKind::kIf && (JumpOf(shader_, LastBlock(shader_, before, ir::kThen)) ||
                                                   JumpOf(shader_, LastBlock(shader_, before, ir::kElse)));
}

// Returns the effects that reach out of the node.
uint8_t Uniformity::FindEffects(NodeId node) {
  uint8_t effects = 0;
  for (const ir::InstrId id : Instrs(shader_, node)) {
    const ir::Instr& instr = shader_[id];
    if (instr.kind() == ir::OpKind::kJump) effects |= kJumps;
    if (instr.info().is(ir::op_property::kTerminates)) effects |= kTerminates;
    if (MayChangeGlobalMemory(instr)) effects |= kWrites;
  }
  for (uint32_t arm = 0; arm < NumArms(shader_[node]); ++arm) {
    for (const NodeId child : Children(shader_, node, arm)) effects |= FindEffects(child);
  }
  effects_[node] = effects;
  return shader_[node].kind == NodeKind::kLoop ? effects & ~kJumps : effects;
}

void Uniformity::MarkWithoutScalarForm(NodeId node, bool& written) {
  if (shader_[node].kind == NodeKind::kLoop) written |= (effects_[node] & kWrites) != 0;
  for (const ir::InstrId instr : Instrs(shader_, node)) {
    if (divergence_.divergent(instr) || !HasScalarForm(instr, written)) MarkVector(instr);
    written |= MayChangeGlobalMemory(shader_[instr]);
  }
  for (uint32_t arm = 0; arm < NumArms(shader_[node]); ++arm) {
    for (const NodeId child : Children(shader_, node, arm)) MarkWithoutScalarForm(child, written);
  }
}

bool Uniformity::HasScalarForm(ir::InstrId id, bool written) const {
  const ir::Instr& instr = shader_[id];
  if (instr.op == Op::kPhi) return entered_together(instr.block);
  if (instr.op == Op::kLoad) return CanLoadAsScalar(instr, written);
  if (instr.kind() != ir::OpKind::kAlu) return instr.kind() != ir::OpKind::kTexture;
  if (instr.op == Op::kFneg || instr.op == Op::kFabs || instr.op == Op::kB2f) return true;
  return !instr.info().result.is_float() && !instr.info().srcs[0].is_float();
}

void Uniformity::MarkVector(ir::Value value) {
  if (vector_[value]) return;
  vector_[value] = true;
  for (std::vector<ir::Value> pending = {value}; !pending.empty();) {
    const ir::Value source = pending.back();
    pending.pop_back();
    for (const ir::SrcId use : Uses(shader_, source)) {
      const ir::InstrId user = shader_[use].user;
      if (vector_[user] || GathersLanes(shader_[user].op)) continue;
      vector_[user] = true;
      pending.push_back(user);
    }
  }
}

}  // namespace shrike::backend

#include "compiler/ir/shader.h"

#include "runtime/base/error.h"

namespace shrike::ir {

// With the pools inlined, each node is built in its slot.
[[gnu::flatten]] InstrId Shader::Create(Op op, Shape shape, uint32_t num_srcs, const Attributes& attrs) {
  static constexpr Instr kBlank;
  const InstrId id = instrs_.Add(kBlank);
  Instr& instr = instrs_[id];
  instr.op = op;
  instr.shape = shape;
  instr.attrs = attrs;
  instr.first_src = {srcs_.size()};
  instr.num_srcs = num_srcs;
  for (uint32_t i = 0; i < num_srcs; ++i) srcs_.Add({.user = id});
  return id;
}

void Shader::Unlink(InstrId id) {
  Instr& instr = instrs_[id];
  if (!instr.block || instr.op == Op::kCondition) return;
  Node& block = nodes_[instr.block];
  (instr.previous ? instrs_[instr.previous].next : block.first_instr) = instr.next;
  (instr.next ? instrs_[instr.next].previous : block.last_instr) = instr.previous;
}

void Shader::Place(InstrId id, Cursor cursor) {
  if (cursor.before == id) return;
  Unlink(id);
  Instr& instr = instrs_[id];
  instr.block = cursor.before ? instrs_[cursor.before].block : cursor.block;
  Node& block = nodes_[instr.block];
  InstrId& link_back = cursor.before ? instrs_[cursor.before].previous : block.last_instr;
  instr.next = cursor.before;
  instr.previous = link_back;
  link_back = id;
  (instr.previous ? instrs_[instr.previous].next : block.first_instr) = id;
}

void Shader::Erase(InstrId id) {
  const Instr& instr = instrs_[id];
  for (uint32_t i = 0; i < instr.num_srcs; ++i) {
    SetValue(instr.src_id(i), {});
    srcs_.Erase(instr.src_id(i));
  }
  SHRIKE_CHECK(!has_uses(id), "erasing a {} that is still used", instr.info().name);
  Unlink(id);
  instrs_.Erase(id);
}

void Shader::SetValue(SrcId id, Value value) {
  Src& src = srcs_[id];
  if (src.value) {
    (src.previous_use ? srcs_[src.previous_use].next_use : instrs_[src.value].first_use) = src.next_use;
    if (src.next_use) srcs_[src.next_use].previous_use = src.previous_use;
  }
  src.value = value;
  src.previous_use = src.next_use = {};
  if (!value) return;
  src.next_use = std::exchange(instrs_[value].first_use, id);
  if (src.next_use) srcs_[src.next_use].previous_use = id;
}

[[gnu::flatten]] void Shader::SetSrc(InstrId instr, uint32_t position, Value value, Swizzle swizzle) {
  SHRIKE_CHECK(position < instrs_[instr].num_srcs);
  const SrcId id = instrs_[instr].src_id(position);
  SetValue(id, value);
  srcs_[id].swizzle = swizzle;
}

void Shader::ReplaceUses(Value old_value, Value new_value) {
  SHRIKE_CHECK(old_value != new_value);
  while (const SrcId use = instrs_[old_value].first_use) SetValue(use, new_value);
}

void Shader::Replace(Value old_value, Value new_value) {
  ReplaceUses(old_value, new_value);
  Erase(old_value);
}

uint32_t Shader::PhiPosition(InstrId phi, NodeId predecessor) const {
  for (uint32_t i = 0; i < instrs_[phi].num_srcs; ++i) {
    if (src(phi, i).predecessor == predecessor) return i;
  }
  SHRIKE_FAIL("a phi has no source for a predecessor");
}

void Shader::AddPhiSrc(InstrId id, NodeId predecessor, Value value) {
  Instr& phi = instrs_[id];
  // An instruction's sources are consecutive, so they move to the end of the pool unless they are there already.
  if (phi.src_id(phi.num_srcs).index != srcs_.size()) {
    const SrcId moved{srcs_.size()};
    for (uint32_t i = 0; i < phi.num_srcs; ++i) {
      const Src old = src(id, i);
      SetValue(srcs_.Add({.predecessor = old.predecessor, .user = id}), old.value);
      SetValue(phi.src_id(i), {});
      srcs_.Erase(phi.src_id(i));
    }
    phi.first_src = moved;
  }
  SetValue(srcs_.Add({.predecessor = predecessor, .user = id}), value);
  ++phi.num_srcs;
}

void Shader::RemovePhiSrc(InstrId id, NodeId predecessor) {
  Instr& phi = instrs_[id];
  for (uint32_t i = PhiPosition(id, predecessor); i + 1 < phi.num_srcs; ++i) {
    SetValue(phi.src_id(i), operand(id, i + 1));
    srcs_[phi.src_id(i)].predecessor = src(id, i + 1).predecessor;
  }
  const SrcId last = phi.src_id(--phi.num_srcs);
  SetValue(last, {});
  srcs_.Erase(last);
}

}  // namespace shrike::ir

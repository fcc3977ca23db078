// Finding one's way in a shader: ranges, places, and the edges that the control-flow tree implies.
#pragma once

#include <array>
#include <cstdint>
#include <iterator>
#include <vector>

#include "compiler/ir/shader.h"

namespace shrike::ir {

// A range over a linked list. It reads the link before it yields a node, so the loop's body may erase or move that
// node (but not the next one), and does not visit nodes that it inserts right after it.
template <typename T, Id<T> T::* kLink>
class LinkedRange {
 public:
  class Iterator {
   public:
    using value_type = Id<T>;
    using difference_type = std::ptrdiff_t;

    Iterator() = default;
    Iterator(const Shader* shader, Id<T> first) : shader_(shader), following_(first) { ++*this; }
    Id<T> operator*() const { return current_; }
    Iterator& operator++() {
      current_ = following_;
      if (current_) following_ = (*shader_)[current_].*kLink;
      return *this;
    }
    void operator++(int) { ++*this; }
    bool operator==(std::default_sentinel_t) const { return !current_; }

   private:
    const Shader* shader_ = nullptr;
    Id<T> current_;
    Id<T> following_;
  };

  LinkedRange(const Shader& shader, Id<T> first) : shader_(&shader), first_(first) {}
  Iterator begin() const { return {shader_, first_}; }
  std::default_sentinel_t end() const { return {}; }

 private:
  const Shader* shader_;
  Id<T> first_;
};

inline LinkedRange<Instr, &Instr::next> Instrs(const Shader& shader, NodeId block) {
  return {shader, shader[block].first_instr};
}
inline LinkedRange<Instr, &Instr::previous> InstrsReversed(const Shader& shader, NodeId block) {
  return {shader, shader[block].last_instr};
}
// The order of uses is not kept by sweeping or storing, so nothing that a pass emits may depend on it.
inline LinkedRange<Src, &Src::next_use> Uses(const Shader& shader, Value value) {
  return {shader, shader[value].first_use};
}
inline LinkedRange<Node, &Node::next> Children(const Shader& shader, NodeId parent, uint32_t arm = 0) {
  return {shader, shader[parent].arms[arm].first};
}

// Snapshots in program order. After edits, skip those that are no longer alive.
std::vector<NodeId> Blocks(const Shader& shader, NodeId parent);
// The ifs and loops inside `parent`, each before those nested in it.
std::vector<NodeId> Constructs(const Shader& shader, NodeId parent);
std::vector<InstrId> Phis(const Shader& shader, NodeId block);
// Without the conditions of ifs.
std::vector<InstrId> AllInstrs(const Shader& shader, NodeId parent);
std::vector<InstrId> AllInstrs(const Shader& shader);
// Everything that has sources.
std::vector<InstrId> AllInstrsAndConditions(const Shader& shader);

inline NodeId FirstBlock(const Shader& shader, NodeId parent, uint32_t arm = 0) {
  return shader[parent].arms[arm].first;
}
inline NodeId LastBlock(const Shader& shader, NodeId parent, uint32_t arm = 0) { return shader[parent].arms[arm].last; }
inline uint32_t NumArms(const Node& node) {
  return node.kind == NodeKind::kBlock ? 0 : node.kind == NodeKind::kIf ? 2 : 1;
}
inline Value ConditionOf(const Shader& shader, NodeId if_node) { return shader.operand(shader[if_node].condition, 0); }

// The innermost loop around a node, or none.
NodeId EnclosingLoop(const Shader& shader, NodeId node);
// The body at the root of a node's tree.
NodeId EnclosingBody(const Shader& shader, NodeId node);
bool IsInside(const Shader& shader, NodeId node, NodeId ancestor);
// The jump that ends a block, or none.
InstrId JumpOf(const Shader& shader, NodeId block);
// Where a use needs its value: the user's block, a phi's predecessor, or the block before an if.
NodeId UseBlock(const Shader& shader, SrcId use);

// Up to two blocks; unused entries are none. An if's then-arm comes first.
std::array<NodeId, 2> Successors(const Shader& shader, NodeId block);
// In program order, unreachable ones included. For a loop's first block and the block after it, this walks the loop.
std::vector<NodeId> Predecessors(const Shader& shader, NodeId block);

inline Cursor Before(const Shader& shader, InstrId instr) { return {shader[instr].block, instr}; }
// After all of the block's phis, if `instr` is one.
Cursor After(const Shader& shader, InstrId instr);
// After the phis, or the declarations of registers.
Cursor StartOf(const Shader& shader, NodeId block);
// Before the jump.
inline Cursor EndOf(const Shader& shader, NodeId block) { return {block, JumpOf(shader, block)}; }
// Where an instruction must go to be the last one before a use.
Cursor BeforeUse(const Shader& shader, SrcId use);
inline NodeId BlockOf(const Shader& shader, Cursor cursor) {
  return cursor.before ? shader[cursor.before].block : cursor.block;
}

}  // namespace shrike::ir

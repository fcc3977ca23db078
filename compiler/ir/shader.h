// A shader: SSA instructions in blocks, in a tree of ifs and loops. docs/ir.md gives the rules.
//
// This class keeps the instruction lists and use lists right. To change control flow, use control_flow.h; to make
// instructions, builder.h; to visit them, walk.h. Copying a Shader clones it, and every handle stays valid in the copy.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "compiler/ir/attributes.h"
#include "compiler/ir/declarations.h"
#include "compiler/ir/id.h"
#include "compiler/ir/op.h"
#include "compiler/ir/pool.h"
#include "compiler/ir/type.h"

namespace shrike::ir {

// For each component that an ALU instruction reads, the source's component. Entries past those are ignored.
using Swizzle = std::array<uint8_t, kMaxComponents>;
inline constexpr Swizzle kIdentitySwizzle = {0, 1, 2, 3};

// A constant's components, zero-extended. Those past the last are 0.
using Constant = std::array<uint64_t, kMaxComponents>;

// One use of a value.
struct Src {
  // None for an optional source that is absent.
  Value value;
  // The identity, except in ALU instructions.
  Swizzle swizzle = kIdentitySwizzle;
  // Phis: the block that the value comes from.
  NodeId predecessor;

  InstrId user;
  SrcId previous_use;
  SrcId next_use;
};

struct Instr {
  Op op = Op::kUndef;
  Shape shape;
  Attributes attrs;
  Constant constant = {};

  // Maintained by Shader. `block` is the if itself for a condition, and none for an instruction not yet inserted.
  NodeId block;
  InstrId previous;
  InstrId next;
  SrcId first_use;
  SrcId first_src;
  uint32_t num_srcs = 0;

  const OpInfo& info() const { return Info(op); }
  OpKind kind() const { return info().kind; }
  SrcId src_id(uint32_t position) const { return {first_src.index + position}; }
};

enum class NodeKind : uint8_t { kBlock, kIf, kLoop, kBody };

// Siblings in the tree. A list starts and ends with a block, and has a block between any two ifs or loops.
struct NodeList {
  NodeId first;
  NodeId last;
};

inline constexpr uint32_t kThen = 0;
inline constexpr uint32_t kElse = 1;

// Maintained by control_flow.h.
struct Node {
  NodeKind kind = NodeKind::kBlock;
  // Which of the parent's arms holds this node.
  uint8_t arm = 0;
  NodeId parent;
  NodeId previous;
  NodeId next;

  // A block: phis, then other instructions, then (only in the last block of a list) at most one jump.
  InstrId first_instr;
  InstrId last_instr;

  // An if has two arms. A loop or a body has arm 0.
  std::array<NodeList, 2> arms;
  // An if: the instruction whose only source is the condition.
  InstrId condition;
  // A body.
  FunctionId function;
};

// A place between instructions: before `before`, or if that is none, at the very end of `block`. walk.h makes them.
struct Cursor {
  NodeId block;
  InstrId before;
};

class Shader {
 public:
  ShaderInfo info;
  TypeTable types;
  // Sweeping and storing keep the order of variables.ids() and functions.ids(), so passes may rely on it.
  Pool<Variable, 16> variables;
  Pool<Function, 4> functions;
  FunctionId entry;

  Instr& operator[](InstrId id) { return instrs_[id]; }
  const Instr& operator[](InstrId id) const { return instrs_[id]; }
  Src& operator[](SrcId id) { return srcs_[id]; }
  const Src& operator[](SrcId id) const { return srcs_[id]; }
  Node& operator[](NodeId id) { return nodes_[id]; }
  const Node& operator[](NodeId id) const { return nodes_[id]; }
  Variable& operator[](VarId id) { return variables[id]; }
  const Variable& operator[](VarId id) const { return variables[id]; }
  Function& operator[](FunctionId id) { return functions[id]; }
  const Function& operator[](FunctionId id) const { return functions[id]; }
  const Type& operator[](TypeId id) const { return types[id]; }

  bool alive(InstrId id) const { return instrs_.alive(id); }
  bool alive(SrcId id) const { return srcs_.alive(id); }
  bool alive(NodeId id) const { return nodes_.alive(id); }
  // Bounds for tables indexed by handle.
  uint32_t instr_limit() const { return instrs_.size(); }
  uint32_t node_limit() const { return nodes_.size(); }

  const Src& src(InstrId instr, uint32_t position) const { return srcs_[instrs_[instr].src_id(position)]; }
  Value operand(InstrId instr, uint32_t position) const { return src(instr, position).value; }
  Shape shape(Value value) const { return instrs_[value].shape; }
  bool has_uses(Value value) const { return static_cast<bool>(instrs_[value].first_use); }
  bool has_one_use(Value value) const { return has_uses(value) && !srcs_[instrs_[value].first_use].next_use; }

  // A new instruction in no block, with absent sources.
  InstrId Create(Op op, Shape shape, uint32_t num_srcs, const Attributes& attrs = {});
  // Puts an instruction at `cursor`, taking it out of its block first if it has one. Jumps go through control_flow.h.
  void Place(InstrId instr, Cursor cursor);
  // Destroys an instruction that has no uses.
  void Erase(InstrId instr);

  // Changes the value, and leaves the swizzle.
  void SetValue(SrcId src, Value value);
  void SetSrc(InstrId instr, uint32_t position, Value value, Swizzle swizzle = kIdentitySwizzle);
  void ReplaceUses(Value old_value, Value new_value);
  // ReplaceUses, then Erase.
  void Replace(Value old_value, Value new_value);

  // The position of a phi's source for `predecessor`, which must exist.
  uint32_t PhiPosition(InstrId phi, NodeId predecessor) const;
  Value PhiValue(InstrId phi, NodeId predecessor) const { return operand(phi, PhiPosition(phi, predecessor)); }
  // These two invalidate the phi's SrcIds.
  void AddPhiSrc(InstrId phi, NodeId predecessor, Value value);
  void RemovePhiSrc(InstrId phi, NodeId predecessor);

  // For control_flow.h.
  NodeId CreateNode(NodeKind kind) { return nodes_.Add({.kind = kind}); }
  void EraseNode(NodeId node) { nodes_.Erase(node); }

 private:
  void Unlink(InstrId instr);

  Pool<Instr> instrs_;
  Pool<Src, 256> srcs_;
  Pool<Node, 64> nodes_;
};

}  // namespace shrike::ir

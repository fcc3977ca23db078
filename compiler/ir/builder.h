// Makes instructions at a cursor, which moves past each one.
#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <span>

#include "compiler/ir/shader.h"

namespace shrike::ir {

// A value, or some of its components. ALU instructions take one as it is; for the others, the builder adds a mov.
struct Operand {
  Value value;
  Swizzle swizzle = kIdentitySwizzle;
  // 0 stands for all of the value's.
  uint8_t components = 0;

  Operand() = default;
  Operand(Value whole) : value(whole) {}
  Operand(Value source, Swizzle picked, uint32_t count) : value(source), swizzle(picked), components(count) {}
};

// One component of an operand.
inline Operand Channel(Operand operand, uint32_t component) { return {operand.value, {operand.swizzle[component]}, 1}; }
// `count` consecutive components.
Operand Channels(Operand operand, uint32_t first, uint32_t count);
// What an instruction reads from one of its sources.
Operand OperandOf(const Shader& shader, InstrId instr, uint32_t position);

using TexOperands = std::array<Operand, kNumTexSrcs>;

class Builder {
 public:
  Builder(Shader& target, Cursor place) : shader(target), cursor(place) {}

  Shader& shader;
  Cursor cursor;
  // Given to each ALU instruction made.
  bool exact = false;
  bool relaxed = false;

  // A builder for the code that replaces `instr`: before it, and with its flags.
  static Builder Replacing(Shader& shader, InstrId instr);

  Shape shape(Operand operand) const;

  Value Const(Shape shape, const Constant& components);
  // Scalars. An integer is truncated to `bits`.
  Value Int(uint64_t value, uint32_t bits = 32) { return Const({bits, 1}, {value}); }
  Value Float(double value, uint32_t bits = 32);
  Value Bool(bool value) { return Int(value, 1); }
  // Scalars with the bit size of `like`.
  Value IntLike(Operand like, uint64_t value) { return Int(value, shape(like).bits); }
  Value FloatLike(Operand like, double value) { return Float(value, shape(like).bits); }
  Value Undef(Shape shape) { return Emit(Op::kUndef, shape, {}); }

  // The result's shape follows from the operands, of which scalars are repeated to match vectors. Only conversions
  // need `result_bits`. An operand of the wrong shape fails a check.
  Value Alu(Op op, std::span<const Operand> operands, uint32_t result_bits = 0);
  // Iadd(a, b), Bcsel(a, b, c) and so on, for every ALU op.
#define SHRIKE_ALU(name, ...) \
  Value name(Operand a, Operand b = {}, Operand c = {}, Operand d = {}) { return AluUpToFour(Op::k##name, a, b, c, d); }
#include "compiler/ir/alu_ops.def"
#undef SHRIKE_ALU
  // A conversion. An i2i, u2u or f2f to the operand's own size makes no instruction.
  Value Convert(Op op, Operand operand, uint32_t result_bits);
  // A vector of one to four scalars.
  Value Vec(std::span<const Operand> scalars);
  // The operand as a value: itself if it is whole, else a mov.
  Value Materialize(Operand operand);

  // Any instruction but ALU, phis and jumps. Optional operands may be {} or, at the end, left out.
  Value Emit(Op op, Shape shape, std::span<const Operand> operands, const Attributes& attrs = {});
  Value Emit(Op op, Shape shape, std::initializer_list<Operand> operands, const Attributes& attrs = {}) {
    return Emit(op, shape, std::span(operands), attrs);
  }

  Value DerefVar(VarId var, Operand selector = {}) { return Emit(Op::kDerefVar, kPointer, {selector}, {.var = var}); }
  Value DerefMember(Value parent, uint32_t index) {
    return Emit(Op::kDerefMember, kPointer, {parent}, {.index = index});
  }
  Value DerefArray(Value parent, Operand index) { return Emit(Op::kDerefArray, kPointer, {parent, index}); }
  // A member, element or component, whichever the parent's type has.
  Value DerefChild(Value parent, uint32_t index);
  Value LoadDeref(Value deref, Access access = Access::kPlain);
  void StoreDeref(Value deref, Operand value, Access access = Access::kPlain);
  Value LoadSystemValue(SystemValue value, uint32_t component = 0);

  // A new variable of the function that the cursor is in.
  VarId AddLocal(TypeId type, std::string name = {});
  Value LoadVar(VarId var) { return LoadDeref(DerefVar(var)); }
  void StoreVar(VarId var, Operand value) { StoreDeref(DerefVar(var), value); }

  // These insert a construct and go into its first arm.
  NodeId PushIf(Operand condition);
  NodeId PushLoop();
  // Goes to the end of the else-arm.
  void PushElse(NodeId if_node);
  // Goes to the start of the block after an if or a loop.
  void Pop(NodeId construct);
  // As InsertJump. Nothing more can be built until the cursor moves.
  void Jump(Op op);
  // A phi without sources, after the other phis of `block`. Give it its sources once the edges into `block` are made.
  Value Phi(NodeId block, Shape shape);
  // A phi after an if whose arms both fall through.
  Value IfPhi(NodeId if_node, Value then_value, Value else_value);

 private:
  Value AluUpToFour(Op op, Operand a, Operand b, Operand c, Operand d);
};

}  // namespace shrike::ir

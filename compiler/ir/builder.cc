#include "compiler/ir/builder.h"

#include <algorithm>
#include <utility>

#include "compiler/ir/control_flow.h"
#include "compiler/ir/float_bits.h"
#include "compiler/ir/query.h"
#include "compiler/ir/walk.h"
#include "runtime/base/error.h"

namespace shrike::ir {

Operand Channels(Operand operand, uint32_t first, uint32_t count) {
  SHRIKE_CHECK(count > 0 && first + count <= kMaxComponents);
  Swizzle swizzle = {};
  std::copy_n(operand.swizzle.begin() + first, count, swizzle.begin());
  return {operand.value, swizzle, count};
}

Operand OperandOf(const Shader& shader, InstrId instr, uint32_t position) {
  const Src& src = shader.src(instr, position);
  if (shader[instr].kind() != OpKind::kAlu) return src.value;
  return {src.value, src.swizzle, ComponentsRead(shader[instr], position)};
}

Builder Builder::Replacing(Shader& shader, InstrId instr) {
  Builder builder(shader, shader[instr].op == Op::kPhi ? After(shader, instr) : Before(shader, instr));
  builder.exact = shader[instr].attrs.exact;
  builder.relaxed = shader[instr].attrs.relaxed;
  return builder;
}

Shape Builder::shape(Operand operand) const {
  SHRIKE_CHECK(operand.value, "an operand is missing");
  const Shape whole = shader.shape(operand.value);
  return operand.components == 0 ? whole : Shape(whole.bits, operand.components);
}

Value Builder::Const(Shape shape, const Constant& components) {
  const Value value = Emit(Op::kConst, shape, {});
  for (uint32_t i = 0; i < shape.components; ++i) shader[value].constant[i] = components[i] & BitMask(shape.bits);
  return value;
}

Value Builder::Float(double value, uint32_t bits) { return Int(EncodeFloat(value, bits), bits); }

Value Builder::Alu(Op op, std::span<const Operand> operands, uint32_t result_bits) {
  const OpInfo& info = Info(op);
  SHRIKE_CHECK(info.kind == OpKind::kAlu && operands.size() == info.num_srcs, "{}", info.name);
  uint32_t components = std::max<uint32_t>(info.result.components, 1);
  uint32_t shared_bits = 0;
  for (size_t i = 0; i < operands.size(); ++i) {
    const Shape given = shape(operands[i]);
    if (info.srcs[i].components == 0) components = std::max<uint32_t>(components, given.components);
    if (info.srcs[i].has_shared_size()) shared_bits = given.bits;
  }
  if (!info.result.resized) result_bits = info.result.has_shared_size() ? shared_bits : info.result.fixed_size();
  SHRIKE_CHECK((info.result.sizes & result_bits) != 0, "{} cannot give {} bits", info.name, result_bits);

  const Value value = shader.Create(op, {result_bits, components}, info.num_srcs, {.exact = exact, .relaxed = relaxed});
  for (uint32_t i = 0; i < operands.size(); ++i) {
    const Shape given = shape(operands[i]);
    const bool fits = (info.srcs[i].sizes & given.bits) != 0 &&
                      (!info.srcs[i].has_shared_size() || given.bits == shared_bits) &&
                      (given.components == 1 || given.components == ComponentsRead(shader[value], i));
    SHRIKE_CHECK(fits, "source {} of {} cannot be {}x{}", i, info.name, given.bits, given.components);
    Swizzle swizzle = operands[i].swizzle;
    if (given.components == 1) swizzle.fill(swizzle[0]);
    shader.SetSrc(value, i, operands[i].value, swizzle);
  }
  shader.Place(value, cursor);
  return value;
}

Value Builder::AluUpToFour(Op op, Operand a, Operand b, Operand c, Operand d) {
  const std::array operands = {a, b, c, d};
  return Alu(op, std::span(operands).first(Info(op).num_srcs));
}

Value Builder::Convert(Op op, Operand operand, uint32_t result_bits) {
  const bool resizes = op == Op::kI2i || op == Op::kU2u || op == Op::kF2f || op == Op::kF2fRtz;
  if (resizes && shape(operand).bits == result_bits) return Materialize(operand);
  return Alu(op, {&operand, 1}, result_bits);
}

Value Builder::Vec(std::span<const Operand> scalars) {
  return scalars.size() == 1 ? Materialize(scalars[0]) : Alu(VecOp(scalars.size()), scalars);
}

Value Builder::Materialize(Operand operand) {
  if (operand.components == 0) return operand.value;
  const bool whole =
      operand.components == shader.shape(operand.value).components &&
      std::equal(operand.swizzle.begin(), operand.swizzle.begin() + operand.components, kIdentitySwizzle.begin());
  return whole ? operand.value : Mov(operand);
}

Value Builder::Emit(Op op, Shape shape, std::span<const Operand> operands, const Attributes& attrs) {
  const OpInfo& info = Info(op);
  const uint32_t num_srcs = info.is(op_property::kVariadic) ? operands.size() : info.num_srcs;
  const Value value = shader.Create(op, shape, num_srcs, attrs);
  for (uint32_t i = 0; i < operands.size(); ++i) shader.SetSrc(value, i, Materialize(operands[i]));
  shader.Place(value, cursor);
  return value;
}

Value Builder::DerefChild(Value parent, uint32_t index) {
  const bool is_struct = shader[PointeeOf(shader, parent).type].kind == Type::Kind::kStruct;
  return is_struct ? DerefMember(parent, index) : DerefArray(parent, Int(index));
}

Value Builder::LoadDeref(Value deref, Access access) {
  return Emit(Op::kLoadDeref, shader[PointeeOf(shader, deref).type].shape(), {deref}, {.access = access});
}

void Builder::StoreDeref(Value deref, Operand value, Access access) {
  Emit(Op::kStoreDeref, kNoResult, {deref, value}, {.access = access});
}

Value Builder::LoadSystemValue(SystemValue value, uint32_t component) {
  return Emit(Op::kSystemValue, {32, 1}, {}, {.index = component, .value = value});
}

VarId Builder::AddLocal(TypeId type, std::string name) {
  const FunctionId function = shader[EnclosingBody(shader, BlockOf(shader, cursor))].function;
  return shader.variables.Add({.name = std::move(name), .mode = Mode::kFunction, .type = type, .function = function});
}

NodeId Builder::PushIf(Operand condition) {
  const Value value = Materialize(condition);
  const NodeId if_node = InsertIf(shader, cursor, value);
  cursor = {FirstBlock(shader, if_node, kThen), {}};
  return if_node;
}

NodeId Builder::PushLoop() {
  const NodeId loop = InsertLoop(shader, cursor);
  cursor = {FirstBlock(shader, loop), {}};
  return loop;
}

void Builder::PushElse(NodeId if_node) { cursor = EndOf(shader, LastBlock(shader, if_node, kElse)); }

void Builder::Pop(NodeId construct) { cursor = StartOf(shader, shader[construct].next); }

void Builder::Jump(Op op) { cursor = {shader[InsertJump(shader, cursor, op)].block, {}}; }

Value Builder::Phi(NodeId block, Shape shape) {
  const Value phi = shader.Create(Op::kPhi, shape, 0);
  shader.Place(phi, StartOf(shader, block));
  return phi;
}

Value Builder::IfPhi(NodeId if_node, Value then_value, Value else_value) {
  const Value phi = Phi(shader[if_node].next, shader.shape(then_value));
  shader.AddPhiSrc(phi, LastBlock(shader, if_node, kThen), then_value);
  shader.AddPhiSrc(phi, LastBlock(shader, if_node, kElse), else_value);
  return phi;
}

}  // namespace shrike::ir

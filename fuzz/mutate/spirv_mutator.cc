#include "fuzz/mutate/spirv_mutator.h"

#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>
#include <array>
#include <initializer_list>

#include "compiler/ir/type.h"
#include "fuzz/mutate/value_pool.h"

namespace shrike::fuzz {
namespace {

using enum spv::Op;

// A mutation gets the position of a random instruction inside a function, and returns false if it does not apply there.
using Mutation = bool (*)(EditableModule& module, size_t position, Random& random);

// Ops that take and give the same types.
const std::vector<std::vector<spv::Op>>& OpFamilies() {
  static const std::vector<std::vector<spv::Op>> kFamilies = {
      {OpIAdd, OpISub, OpIMul, OpBitwiseAnd, OpBitwiseOr, OpBitwiseXor, OpSDiv, OpSRem, OpSMod, OpUDiv, OpUMod,
       OpShiftLeftLogical, OpShiftRightLogical, OpShiftRightArithmetic},
      {OpFAdd, OpFSub, OpFMul, OpFDiv, OpFMod, OpFRem},
      {OpLogicalAnd, OpLogicalOr, OpLogicalEqual, OpLogicalNotEqual},
      {OpIEqual, OpINotEqual, OpULessThan, OpSLessThan, OpUGreaterThan, OpSGreaterThan, OpULessThanEqual,
       OpSLessThanEqual, OpUGreaterThanEqual, OpSGreaterThanEqual},
      {OpFOrdEqual, OpFUnordEqual, OpFOrdNotEqual, OpFUnordNotEqual, OpFOrdLessThan, OpFUnordLessThan,
       OpFOrdGreaterThan, OpFUnordGreaterThan, OpFOrdLessThanEqual, OpFUnordLessThanEqual, OpFOrdGreaterThanEqual,
       OpFUnordGreaterThanEqual},
      {OpSNegate, OpNot, OpBitReverse, OpBitCount},
      {OpConvertSToF, OpConvertUToF},
      {OpConvertFToS, OpConvertFToU},
      {OpSConvert, OpUConvert},
      {OpBitFieldSExtract, OpBitFieldUExtract},
      {OpIAddCarry, OpISubBorrow, OpUMulExtended, OpSMulExtended},
      {OpAny, OpAll},
      {OpIsNan, OpIsInf},
      {OpDPdx, OpDPdy, OpFwidth, OpFNegate},
      {OpAtomicIAdd, OpAtomicISub, OpAtomicSMin, OpAtomicUMin, OpAtomicSMax, OpAtomicUMax, OpAtomicAnd, OpAtomicOr,
       OpAtomicXor},
      {OpGroupNonUniformIAdd, OpGroupNonUniformIMul, OpGroupNonUniformSMin, OpGroupNonUniformUMax,
       OpGroupNonUniformBitwiseXor},
      {OpGroupNonUniformFAdd, OpGroupNonUniformFMul, OpGroupNonUniformFMin, OpGroupNonUniformFMax},
  };
  return kFamilies;
}

// Instructions of GLSL.std.450 that do the same.
const std::vector<std::vector<uint32_t>>& ExtendedFamilies() {
  static const std::vector<std::vector<uint32_t>> kFamilies = {
      {GLSLstd450Round, GLSLstd450RoundEven, GLSLstd450Trunc,       GLSLstd450FAbs,     GLSLstd450FSign,
       GLSLstd450Floor, GLSLstd450Ceil,      GLSLstd450Fract,       GLSLstd450Radians,  GLSLstd450Degrees,
       GLSLstd450Sin,   GLSLstd450Cos,       GLSLstd450Tan,         GLSLstd450Asin,     GLSLstd450Acos,
       GLSLstd450Atan,  GLSLstd450Sinh,      GLSLstd450Cosh,        GLSLstd450Tanh,     GLSLstd450Asinh,
       GLSLstd450Acosh, GLSLstd450Atanh,     GLSLstd450Exp,         GLSLstd450Log,      GLSLstd450Exp2,
       GLSLstd450Log2,  GLSLstd450Sqrt,      GLSLstd450InverseSqrt, GLSLstd450Normalize},
      {GLSLstd450Atan2, GLSLstd450Pow, GLSLstd450FMin, GLSLstd450FMax, GLSLstd450NMin, GLSLstd450NMax, GLSLstd450Step,
       GLSLstd450Reflect},
      {GLSLstd450FClamp, GLSLstd450NClamp, GLSLstd450FMix, GLSLstd450SmoothStep, GLSLstd450Fma, GLSLstd450FaceForward},
      {GLSLstd450SAbs, GLSLstd450SSign, GLSLstd450FindILsb, GLSLstd450FindSMsb, GLSLstd450FindUMsb},
      {GLSLstd450UMin, GLSLstd450SMin, GLSLstd450UMax, GLSLstd450SMax},
      {GLSLstd450UClamp, GLSLstd450SClamp},
  };
  return kFamilies;
}

template <typename T>
bool SwapWithinFamily(T& member, const std::vector<std::vector<T>>& families, Random& random) {
  const auto family = std::ranges::find_if(families, [&](const auto& f) { return std::ranges::count(f, member) != 0; });
  if (family != families.end()) member = random.Pick(*family);
  return family != families.end();
}

bool IsOneOf(spv::Op op, std::initializer_list<spv::Op> ops) { return std::ranges::count(ops, op) != 0; }

// The scalar type of a scalar or vector type, else null.
const EditableInstr* ScalarType(const EditableModule& module, uint32_t id) {
  const EditableInstr* type = module.Definition(id);
  if (type != nullptr && type->op == OpTypeVector) type = module.Definition(type->operands[0]);
  return type != nullptr && IsOneOf(type->op, {OpTypeInt, OpTypeFloat, OpTypeBool}) ? type : nullptr;
}

size_t BlockStart(const EditableModule& module, size_t position) {
  while (position > 0 && module.instrs[position].op != OpLabel) --position;
  return position;
}

// The position after the block that holds `position`.
size_t BlockEnd(const EditableModule& module, size_t position) {
  return std::min(module.Find(OpLabel, position + 1), module.Find(OpFunctionEnd, position));
}

// Whether new code may go before this instruction.
bool IsInsertionPoint(const EditableModule& module, size_t position) {
  return !IsOneOf(module.instrs[position].op,
                  {OpLabel, OpPhi, OpVariable, OpFunction, OpFunctionParameter, OpFunctionEnd}) &&
         !IsOneOf(module.instrs[position - 1].op, {OpSelectionMerge, OpLoopMerge});
}

// A value of this type that is sure to dominate `position`: a constant, or an earlier result in its block. 0 if none.
uint32_t AvailableValue(const EditableModule& module, size_t position, uint32_t type, Random& random) {
  std::vector<uint32_t> values;
  const size_t end = random.OneIn(4) ? module.Find(OpFunction) : position;
  for (size_t i = end == position ? BlockStart(module, position) : 0; i < end; ++i) {
    if (module.instrs[i].type == type) values.push_back(module.instrs[i].result);
  }
  return values.empty() ? 0 : random.Pick(values);
}

// Adds a global, which moves `position`.
uint32_t AddGlobal(EditableModule& module, size_t& position, EditableInstr instr) {
  const uint32_t id = instr.result = module.NewId();
  module.Insert(std::min(module.Find(OpFunction), position++), {std::move(instr)});
  return id;
}

uint32_t AddConstant(EditableModule& module, size_t& position, uint32_t type, Random& random) {
  const EditableInstr definition = *module.Definition(type);
  if (definition.op == OpTypeBool)
    return AddGlobal(module, position, {random.Pick({OpConstantTrue, OpConstantFalse}), type});
  EditableInstr constant{definition.op == OpTypeVector ? OpConstantComposite : OpConstant, type};
  if (definition.op == OpTypeVector) {
    const uint32_t component = AddConstant(module, position, definition.operands[0], random);
    constant.operands.assign(std::min(definition.operands[1], ir::kMaxComponents), component);
  } else {
    const bool floating = definition.op == OpTypeFloat;
    const uint32_t bits = definition.operands[0] == 64 ? 64 : definition.operands[0] == 32 ? 32 : floating ? 16 : 7;
    const uint64_t value = floating ? EdgeFloat(random, bits) : EdgeInteger(random, bits);
    constant.operands = {static_cast<uint32_t>(value)};
    if (bits == 64) constant.operands.push_back(value >> 32);
  }
  return AddGlobal(module, position, std::move(constant));
}

// Some value of a scalar or vector type.
uint32_t SomeValue(EditableModule& module, size_t& position, uint32_t type, Random& random) {
  const uint32_t value = AvailableValue(module, position, type, random);
  return value != 0 && !random.OneIn(4) ? value : AddConstant(module, position, type, random);
}

// A condition, which depends on an earlier integer of the block if there is one.
uint32_t SomeCondition(EditableModule& module, size_t& position, Random& random) {
  const size_t known = module.Find(OpTypeBool);
  const uint32_t boolean =
      known < module.instrs.size() ? module.instrs[known].result : AddGlobal(module, position, {OpTypeBool});
  for (size_t i = position; i-- > BlockStart(module, position);) {
    const EditableInstr source = module.instrs[i];
    const EditableInstr* type = module.Definition(source.type);
    if (type == nullptr || type->op != OpTypeInt || random.OneIn(3)) continue;
    const uint32_t other = SomeValue(module, position, source.type, random);
    const uint32_t condition = module.NewId();
    module.Insert(position++, {{random.Pick(OpFamilies()[3]), boolean, condition, {source.result, other}}});
    return condition;
  }
  return SomeValue(module, position, boolean, random);
}

bool ChangeOp(EditableModule& module, size_t position, Random& random) {
  EditableInstr& instr = module.instrs[position];
  if (instr.op == OpExtInst && instr.operands.size() > 1)
    return SwapWithinFamily(instr.operands[1], ExtendedFamilies(), random);
  return SwapWithinFamily(instr.op, OpFamilies(), random);
}

// Replaces an operand with another value of its type, or with the two combined.
bool ChangeOperand(EditableModule& module, size_t position, Random& random) {
  const EditableInstr instr = module.instrs[position];
  if (instr.id_positions.empty() || !IsInsertionPoint(module, position) || instr.op == OpAccessChain) return false;
  const uint32_t operand = random.Pick(instr.id_positions);
  const EditableInstr* old = module.Definition(instr.operands[operand]);
  if (old == nullptr || old->op == OpFunction || ScalarType(module, old->type) == nullptr) return false;
  const uint32_t type = old->type;
  const spv::Op scalar = ScalarType(module, type)->op;
  uint32_t value = SomeValue(module, position, type, random);
  if (!random.OneIn(3)) {
    const std::vector<spv::Op>& family = OpFamilies()[scalar == OpTypeInt ? 0 : scalar == OpTypeFloat ? 1 : 2];
    // The first half of each family is defined for all operands.
    const spv::Op op = family[random.Below(random.OneIn(6) ? family.size() : family.size() * 3 / 7 + 1)];
    const uint32_t combined = module.NewId();
    module.Insert(position++, {{op, type, combined, {instr.operands[operand], std::exchange(value, combined)}}});
  }
  module.instrs[position].operands[operand] = value;
  return true;
}

bool ChangeBranch(EditableModule& module, size_t position, Random& random) {
  EditableInstr& branch = module.instrs[position];
  if (!IsOneOf(branch.op, {OpBranchConditional, OpSwitch}) || branch.id_positions.size() < 3) return false;
  const auto target = [&] { return branch.id_positions[1 + random.Below(branch.id_positions.size() - 1)]; };
  if (random.OneIn(3)) {
    branch.operands[target()] = branch.operands[target()];
  } else {
    std::swap(branch.operands[target()], branch.operands[target()]);
  }
  return true;
}

// Splits a block at `position` around a new selection, whose one arm is empty, or leaves an enclosing construct.
bool InsertSelection(EditableModule& module, size_t position, Random& random) {
  const size_t end = BlockEnd(module, position);
  if (!IsInsertionPoint(module, position) || end < 2 || module.instrs[end - 2].op == OpLoopMerge) return false;
  const uint32_t old_label = module.instrs[BlockStart(module, position)].result;
  const uint32_t arm = module.NewId();
  const uint32_t merge = module.NewId();
  std::vector<uint32_t> exits = {merge};
  for (size_t i = position; i > 0 && module.instrs[i].op != OpFunction && exits.size() < 4; --i) {
    const EditableInstr& instr = module.instrs[i - 1];
    if (instr.op == OpLoopMerge) exits.insert(exits.end(), instr.operands.begin(), instr.operands.begin() + 2);
    if (instr.op == OpSelectionMerge && module.instrs[i].op == OpSwitch) exits.push_back(instr.operands[0]);
  }
  for (EditableInstr& instr : module.instrs) {
    if (instr.op == OpPhi) std::ranges::replace(instr.operands, old_label, merge);
  }
  const uint32_t condition = SomeCondition(module, position, random);
  const uint32_t exit = random.Pick(exits);
  std::vector<EditableInstr> added = {{OpSelectionMerge, 0, 0, {merge, 0}},
                                      {OpBranchConditional, 0, 0, {condition, arm, merge}, {0, 1, 2}},
                                      {OpLabel, 0, arm},
                                      random.OneIn(8) ? EditableInstr{OpReturn} : EditableInstr{OpBranch, 0, 0, {exit}},
                                      {OpLabel, 0, merge}};
  if (exit != merge && random.OneIn(2))
    added = {{OpBranchConditional, 0, 0, {condition, exit, merge}, {0, 1, 2}}, {OpLabel, 0, merge}};
  module.Insert(position, std::move(added));
  return true;
}

// Puts a few instructions into a switch with one case, or into a loop that runs once.
bool WrapInConstruct(EditableModule& module, size_t position, Random& random) {
  const size_t end = BlockEnd(module, position);
  if (!IsInsertionPoint(module, position) || end < position + 3 || module.instrs[end - 2].op == OpLoopMerge)
    return false;
  const size_t length = 1 + random.Below(std::min<size_t>(end - position - 2, 12));
  const uint32_t old_label = module.instrs[BlockStart(module, position)].result;
  const std::array<uint32_t, 4> labels = {module.NewId(), module.NewId(), module.NewId(), module.NewId()};
  const auto [header, body, latch, merge] = labels;
  for (EditableInstr& instr : module.instrs) {
    if (instr.op == OpPhi) std::ranges::replace(instr.operands, old_label, merge);
  }
  const auto branch = [](uint32_t target) { return EditableInstr{OpBranch, 0, 0, {target}}; };
  const auto label = [](uint32_t id) { return EditableInstr{OpLabel, 0, id}; };
  const size_t integer = module.Find(OpTypeInt);
  if (integer < module.instrs.size() && random.OneIn(2)) {
    const uint32_t selector = SomeValue(module, position, module.instrs[integer].result, random);
    module.Insert(position + length, {branch(merge), label(merge)});
    module.Insert(position, {{OpSelectionMerge, 0, 0, {merge, 0}}, {OpSwitch, 0, 0, {selector, body}}, label(body)});
  } else {
    module.Insert(position + length, {branch(merge), label(latch), branch(header), label(merge)});
    module.Insert(position,
                  {branch(header), label(header), {OpLoopMerge, 0, 0, {merge, latch, 0}}, branch(body), label(body)});
  }
  return true;
}

// Moves a block past the next one, which is legal unless it dominates that.
bool ReorderBlocks(EditableModule& module, size_t position, Random&) {
  const size_t next = BlockEnd(module, position);
  if (module.instrs[position].op != OpLabel || next == module.instrs.size() || module.instrs[next].op != OpLabel)
    return false;
  const std::vector<uint32_t>& targets = module.instrs[next - 1].operands;
  if (std::ranges::count(targets, module.instrs[next].result) != 0) return false;
  std::rotate(module.instrs.begin() + position, module.instrs.begin() + next,
              module.instrs.begin() + BlockEnd(module, next));
  return true;
}

bool ForbidContraction(EditableModule& module, size_t position, Random&) {
  const EditableInstr& instr = module.instrs[position];
  const size_t annotations = module.Find(OpDecorate);
  if (!IsOneOf(instr.op, {OpFAdd, OpFSub, OpFMul, OpDot}) || annotations == module.instrs.size()) return false;
  module.Insert(annotations,
                {{OpDecorate, 0, 0, {instr.result, static_cast<uint32_t>(spv::Decoration::NoContraction)}}});
  return true;
}

bool RemoveStore(EditableModule& module, size_t position, Random&) {
  if (module.instrs[position].op != OpStore) return false;
  module.instrs.erase(module.instrs.begin() + position);
  return true;
}

constexpr auto kMutations = std::to_array<Mutation>({ChangeOp, ChangeOp, ChangeOp, ChangeOperand, ChangeOperand,
                                                     ChangeOperand, ChangeBranch, InsertSelection, InsertSelection,
                                                     WrapInConstruct, ReorderBlocks, ForbidContraction, RemoveStore});

}  // namespace

void MutateSpirv(EditableModule& module, Random& random) {
  const size_t first = module.Find(OpFunction) + 1;
  for (int attempt = 0; attempt < 20 && first < module.instrs.size(); ++attempt) {
    const Mutation mutation = random.Pick(kMutations);
    for (int place = 0; place < 20; ++place) {
      if (mutation(module, first + random.Below(module.instrs.size() - first), random)) return;
    }
  }
}

void CorruptSpirv(EditableModule& module, Random& random) {
  if (module.instrs.empty()) return;
  const size_t position = random.Below(module.instrs.size());
  EditableInstr& instr = module.instrs[position];
  const EditableInstr other = random.Pick(module.instrs);
  const auto word = static_cast<uint32_t>(random.Pick<uint64_t>({other.result, other.type, EdgeInteger(random, 32)}));
  switch (random.Below(10)) {
    case 0:
      module.instrs.erase(module.instrs.begin() + position);
      break;
    case 1:
      module.Insert(position, {{other.op, other.type, other.result == 0 ? 0 : module.NewId(), other.operands}});
      break;
    case 2:
      std::swap(instr, module.instrs[random.Below(module.instrs.size())]);
      break;
    case 3:
      instr.op = random.OneIn(2) ? other.op : static_cast<spv::Op>(random.Below(420));
      break;
    case 4:
      instr.type = other.type;
      break;
    case 5:
      instr.operands.resize(random.Below(instr.operands.size() + 3), word);
      break;
    default:
      if (!instr.operands.empty()) instr.operands[random.Below(instr.operands.size())] = word;
  }
}

}  // namespace shrike::fuzz

// Mutations that change what a program computes, but not whether it is defined and ends. New code reaches an output
// through one of the program's own stores. Old code changes only where no address, branch or partial operation hangs on
// it.
#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "fuzz/spirv/generate.h"
#include "fuzz/spirv/mutations.h"

namespace shrike::fuzz::edit {
namespace {

bool StoresOutput(const Editor& editor, const Site& site) {
  const Instr& store = site.instr();
  if (store.op != OpStore || !editor.IsInterface(store.operands[0]) || !site.CanCut()) return false;
  return IsOneOf(editor.Global(editor.Scalar(editor.TypeOf(store.operands[1]))).op, {OpTypeInt, OpTypeFloat});
}

// Makes the store that follows depend on the word, and mostly on its old value too.
void Publish(Insertion& insertion, Id word) {
  Code& code = insertion.code;
  Values& values = insertion.values;
  Editor& editor = code.editor;
  const Id old = code.rest[0].operands[1];
  const Id type = editor.TypeOf(old);
  const Id scalar = editor.Scalar(type);
  const bool is_float = editor.Is(scalar, OpTypeFloat);
  if (is_float || editor.Bits(type) < 32) word = code.WithConstant(OpUMod, word, 251);
  Id value = is_float ? code.Emit(OpConvertUToF, scalar, {word}) : code.Convert(word, scalar);
  const uint32_t index = type == scalar ? 0 : values.random.Below(editor.Count(type));
  if (!values.random.OneIn(4))
    value = code.Binary(is_float ? OpFAdd : OpBitwiseXor, value, type == scalar ? old : code.Extract(old, index));
  code.rest[0].operands[1] = type == scalar ? value : code.Emit(OpCompositeInsert, type, {value, old, index});
  code.Close();
}

// Operations that take and give the same types, and are defined for all operands.
const std::vector<spv::Op>* TotalFamilyOf(spv::Op op) {
  static const std::vector<std::vector<spv::Op>> kFamilies = {
      {OpIAdd, OpISub, OpIMul, OpBitwiseAnd, OpBitwiseOr, OpBitwiseXor},
      {OpFAdd, OpFSub, OpFMul},
      {OpLogicalAnd, OpLogicalOr, OpLogicalEqual, OpLogicalNotEqual},
      {OpIEqual, OpINotEqual, OpULessThan, OpSLessThan, OpUGreaterThan, OpSGreaterThan, OpULessThanEqual,
       OpSLessThanEqual, OpUGreaterThanEqual, OpSGreaterThanEqual},
      {OpFOrdEqual, OpFUnordEqual, OpFOrdNotEqual, OpFUnordNotEqual, OpFOrdLessThan, OpFUnordLessThan,
       OpFOrdGreaterThan, OpFUnordGreaterThan, OpFOrdLessThanEqual, OpFUnordLessThanEqual, OpFOrdGreaterThanEqual,
       OpFUnordGreaterThanEqual},
      {OpSNegate, OpNot},
      {OpConvertSToF, OpConvertUToF},
      {OpAny, OpAll},
  };
  const auto family =
      std::ranges::find_if(kFamilies, [&](const auto& ops) { return std::ranges::count(ops, op) != 0; });
  return family == kFamilies.end() ? nullptr : &*family;
}

// Whether the operand may be anything, as long as the result may.
bool PassesOn(const Instr& user, uint32_t position) {
  if (position == 0 && IsOneOf(user.op, {OpLoad, OpAccessChain, OpShiftLeftLogical, OpShiftRightLogical,
                                         OpShiftRightArithmetic, OpUDiv, OpUMod, OpBitFieldSExtract})) {
    return true;
  }
  return TotalFamilyOf(user.op) != nullptr ||
         IsOneOf(user.op, {OpPhi, OpSelect, OpCopyObject, OpBitcast, OpSConvert, OpUConvert, OpCompositeConstruct,
                           OpCompositeExtract, OpCompositeInsert, OpVectorShuffle});
}

// Whether anything in the function but the values that it outputs depends on `value`.
bool SteersAnything(const Editor& editor, const Function& function, Id value) {
  std::unordered_map<Id, Id> bases;
  std::unordered_set<Id> reached = {value};
  for (size_t known = 0; known != reached.size();) {
    known = reached.size();
    for (const Block& block : function.blocks) {
      for (const Instr& user : block.code) {
        if (user.op == OpVariable) bases[user.result] = user.result;
        if (user.op == OpAccessChain && bases.contains(user.operands[0])) bases[user.result] = bases[user.operands[0]];
        for (const uint32_t position : user.id_positions) {
          if (!reached.contains(user.operands[position])) continue;
          if (user.op == OpStore && (position == 0 || editor.IsInterface(user.operands[0]))) continue;
          if (user.op == OpStore ? !bases.contains(user.operands[0]) : !PassesOn(user, position)) return true;
          reached.insert(user.op == OpStore ? bases[user.operands[0]] : user.result);
        }
      }
    }
  }
  return false;
}

}  // namespace

bool InsertInstructions(Editor& editor, const Site& site, Random& random) {
  if (!StoresOutput(editor, site)) return false;
  Insertion insertion(editor, site, random);
  Id digest = 0;
  for (int count = random.Between(1, 3); count > 0; --count) {
    const auto generate = random.OneIn(10)  ? GenerateBufferAccess
                          : random.OneIn(4) ? GenerateAggregate
                                            : GenerateArithmetic;
    const Id word = generate(insertion.values);
    digest = digest == 0 ? word : insertion.values.Mix(digest, word);
  }
  Publish(insertion, digest);
  return true;
}

bool InsertRegion(Editor& editor, const Site& site, Random& random) {
  if (!StoresOutput(editor, site)) return false;
  Insertion insertion(editor, site, random);
  Publish(insertion, GenerateRegion(insertion.values));
  return true;
}

// Another operation of the family, or another operand.
bool ChangeInstruction(Editor& editor, const Site& site, Random& random) {
  Instr& instr = site.instr();
  const std::vector<spv::Op>* family = TotalFamilyOf(instr.op);
  if (family == nullptr || editor.IsDecorated(instr.result) || SteersAnything(editor, *site.function, instr.result))
    return false;
  const spv::Op op = random.Pick(*family);
  Id& operand = instr.operands[random.Below(instr.operands.size())];
  Ids others;
  for (const Instr* other : site.Dominating()) {
    if (other->type == editor.TypeOf(operand) && other->result != operand) others.push_back(other->result);
  }
  if (!others.empty() && (op == instr.op || random.OneIn(2))) {
    operand = random.Pick(others);
    return true;
  }
  return std::exchange(instr.op, op) != op;
}

bool RelaxPrecision(Editor& editor, const Site& site, Random&) {
  const Instr& instr = site.instr();
  if (!IsOneOf(instr.op, {OpFAdd, OpFSub, OpFMul, OpFDiv, OpDot}) || editor.IsDecorated(instr.result) ||
      editor.Bits(instr.type) != 32) {
    return false;
  }
  editor.Decorate(instr.result, spv::Decoration::RelaxedPrecision);
  return true;
}

}  // namespace shrike::fuzz::edit

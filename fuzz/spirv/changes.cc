// Mutations that change what a program computes, but not whether it is defined and ends. New code reaches an output
// through one of the program's own stores. Old code changes only where no address, branch or partial operation hangs on
// it.
#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "fuzz/spirv/generate.h"
#include "fuzz/spirv/mutations.h"
#include "runtime/device/cooperative_matrix.h"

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
      {OpIsNan, OpIsInf},
      {OpDPdx, OpDPdy, OpFwidth},
  };
  const auto family =
      std::ranges::find_if(kFamilies, [&](const auto& ops) { return std::ranges::count(ops, op) != 0; });
  return family == kFamilies.end() ? nullptr : &*family;
}

// The same, of GLSL.std.450.
const std::vector<GLSLstd450>* ExtendedFamilyOf(uint32_t instruction) {
  static const std::vector<std::vector<GLSLstd450>> kFamilies = {
      {GLSLstd450UMin, GLSLstd450SMin, GLSLstd450UMax, GLSLstd450SMax},
      {GLSLstd450FMin, GLSLstd450FMax, GLSLstd450NMin, GLSLstd450NMax, GLSLstd450Step},
      {GLSLstd450RoundEven, GLSLstd450Trunc, GLSLstd450FAbs, GLSLstd450FSign, GLSLstd450Floor, GLSLstd450Ceil,
       GLSLstd450Fract},
      {GLSLstd450Sin, GLSLstd450Cos, GLSLstd450Tanh, GLSLstd450Atan},
      {GLSLstd450Sqrt, GLSLstd450InverseSqrt},
      {GLSLstd450FClamp, GLSLstd450NClamp, GLSLstd450FMix, GLSLstd450Fma},
      {GLSLstd450SAbs, GLSLstd450SSign},
      {GLSLstd450FindILsb, GLSLstd450FindSMsb, GLSLstd450FindUMsb},
  };
  const auto family =
      std::ranges::find_if(kFamilies, [&](const auto& ops) { return std::ranges::count(ops, instruction) != 0; });
  return family == kFamilies.end() ? nullptr : &*family;
}

// Whether the operand may be anything, as long as the result may.
bool PassesOn(const Instr& user, uint32_t position) {
  if (position == 0 && IsOneOf(user.op, {OpLoad, OpAccessChain, OpShiftLeftLogical, OpShiftRightLogical,
                                         OpShiftRightArithmetic, OpUDiv, OpUMod, OpBitFieldSExtract})) {
    return true;
  }
  // At worst these give a value that is not known.
  if (IsOneOf(user.op, {OpFNegate, OpFDiv, OpFConvert, OpDot, OpVectorTimesScalar, OpMatrixTimesScalar,
                        OpVectorTimesMatrix, OpMatrixTimesVector, OpMatrixTimesMatrix, OpTranspose, OpExtInst,
                        OpLogicalNot, OpBitCount, OpBitReverse, OpImageSampleImplicitLod, OpImageSampleExplicitLod,
                        OpImageSampleDrefImplicitLod, OpImageSampleDrefExplicitLod, OpImageGather})) {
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

// New code at the start of the entry point, where all quads and subgroups are whole, for the store at `site`.
bool InsertAtStart(Editor& editor, const Site& site, Random& random, Id (*generate)(Values&)) {
  if (site.function->head[0].result != editor.EntryFunction() || !StoresOutput(editor, site)) return false;
  Site start = {site.function, site.flow};
  while (start.instr().op == OpVariable) ++start.index;
  if (!start.CanCut()) return false;
  const size_t old_size = start.block().code.size();
  Insertion early(editor, start, random);
  const Id word = generate(early.values);
  early.code.Close();
  Site store = site;
  if (site.block_index == 0) store.index += start.block().code.size() - old_size;
  Insertion late(editor, store, random);
  Publish(late, word);
  return true;
}

}  // namespace

bool InsertInstructions(Editor& editor, const Site& site, Random& random) {
  if (!StoresOutput(editor, site)) return false;
  Insertion insertion(editor, site, random);
  Id digest = 0;
  for (int count = random.Between(1, 3); count > 0; --count) {
    const auto generate = random.OneIn(10)   ? GenerateBufferAccess
                          : random.OneIn(16) ? GenerateAtomic
                          : random.OneIn(16) ? GenerateImageRead
                          : random.OneIn(10) ? GenerateRareFeature
                          : random.OneIn(4)  ? GenerateAggregate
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

bool InsertDerivative(Editor& editor, const Site& site, Random& random) {
  return editor.stage() == Stage::kFragment &&
         InsertAtStart(editor, site, random, random.OneIn(3) ? GenerateImplicitSample : GenerateDerivative);
}

bool InsertCooperativeProduct(Editor& editor, const Site& site, Random& random) {
  const uint32_t width = editor.Declares(spv::Capability::VulkanMemoryModel) ? editor.WorkgroupWidth() : 0;
  return width != 0 && width % kCooperativeLanes == 0 &&
         InsertAtStart(editor, site, random, GenerateCooperativeProduct);
}

// Old code computes on a new value: one of its operands, changed in some lanes.
bool DisturbOperand(Editor& editor, const Site& site, Random& random) {
  const Instr& instr = site.instr();
  if (instr.result == 0 || instr.id_positions.empty() || !site.CanCut()) return false;
  const uint32_t position = random.Pick(instr.id_positions);
  const Id old = instr.operands[position];
  const Id type = editor.TypeOf(old);
  if (editor.IsGlobal(old) || !editor.IsData(type) || editor.Count(editor.Scalar(type)) != 0 ||
      !PassesOn(instr, position) || SteersAnything(editor, *site.function, instr.result)) {
    return false;
  }
  const Id scalar = editor.Scalar(type);
  const spv::Op op = editor.Is(scalar, OpTypeFloat) ? random.Pick({OpFAdd, OpFMul})
                     : editor.Is(scalar, OpTypeInt) ? random.Pick({OpIAdd, OpBitwiseXor, OpBitwiseOr})
                                                    : OpLogicalNotEqual;
  Insertion insertion(editor, site, random);
  const Id changed = insertion.code.Binary(op, old, insertion.values.Make(type));
  insertion.code.rest[0].operands[position] = changed;
  insertion.code.Close();
  return true;
}

// Another component, another function of GLSL.std.450, or another kind of shift.
bool ChangeSelector(Editor& editor, const Site& site, Random& random) {
  Instr& instr = site.instr();
  Instr changed = instr;
  Ids& operands = changed.operands;
  const auto components = [&](size_t position) { return editor.Count(editor.TypeOf(operands[position])); };
  if (instr.op == OpVectorShuffle) {
    operands[random.Between(2, operands.size() - 1)] = random.Below(components(0) + components(1));
  } else if (instr.op == OpCompositeExtract && editor.Is(editor.TypeOf(operands[0]), OpTypeVector)) {
    operands[1] = random.Below(components(0));
  } else if (instr.op == OpExtInst && ExtendedFamilyOf(operands[1]) != nullptr && operands[0] == editor.GlslSet()) {
    operands[1] = random.Pick(*ExtendedFamilyOf(operands[1]));
  } else if (IsOneOf(instr.op, {OpShiftLeftLogical, OpShiftRightLogical, OpShiftRightArithmetic})) {
    changed.op = random.Pick({OpShiftLeftLogical, OpShiftRightLogical, OpShiftRightArithmetic});
  }
  if ((changed.op == instr.op && operands == instr.operands) || editor.IsDecorated(instr.result) ||
      SteersAnything(editor, *site.function, instr.result)) {
    return false;
  }
  instr = std::move(changed);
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

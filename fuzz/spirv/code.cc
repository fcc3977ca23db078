#include "fuzz/spirv/code.h"

#include <algorithm>

namespace shrike::fuzz::edit {

bool Site::CanCut(size_t offset) const {
  const std::vector<Instr>& code = block().code;
  const size_t at = index + offset;
  if (block().heads_loop() || at + (block().merge() != nullptr) >= code.size()) return false;
  if (IsOneOf(code[at].op, {OpPhi, OpVariable})) return false;
  // A sampled image must be used in its own block.
  for (size_t i = 0; i < at; ++i) {
    for (size_t j = at; code[i].op == OpSampledImage && j < code.size(); ++j) {
      if (std::ranges::count(code[j].operands, code[i].result) != 0) return false;
    }
  }
  return true;
}

std::vector<const Instr*> Site::Dominating() const {
  std::vector<const Instr*> results;
  for (Id label = block().label; label != 0; label = flow->Dominator(label)) {
    const std::vector<Instr>& code = function->Find(label).code;
    for (size_t i = label == block().label ? index : code.size(); i-- > 0;) {
      if (code[i].type != 0 && code[i].op != OpUndef) results.push_back(&code[i]);
    }
  }
  return results;
}

Code::Code(Editor& editor, const Site& site)
    : editor(editor),
      function(*site.function),
      rest(site.block().code.begin() + site.index, site.block().code.end()),
      block_(site.block_index),
      first_label_(label()) {
  site.block().code.resize(site.index);
}

Id Code::Emit(spv::Op op, Id type, Ids operands) {
  const Id result = editor.NewId(type);
  Append({op, type, result, std::move(operands)});
  return result;
}

Id Code::WithConstant(spv::Op op, Id left, uint64_t bits) {
  return Binary(op, left, editor.Constant(editor.TypeOf(left), bits));
}

Id Code::Glsl(uint32_t instruction, Id type, Ids operands) {
  operands.insert(operands.begin(), {editor.GlslSet(), instruction});
  return Emit(OpExtInst, type, std::move(operands));
}

Id Code::Extract(Id composite, uint32_t index) {
  return Emit(OpCompositeExtract, editor.Part(editor.TypeOf(composite), index), {composite, index});
}

Id Code::Convert(Id value, Id type) {
  if (editor.TypeOf(value) == type) return value;
  if (editor.Bits(editor.TypeOf(value)) == editor.Bits(type)) return Emit(OpBitcast, type, {value});
  const Instr& scalar = editor.Global(editor.Scalar(type));
  return Emit(scalar.op == OpTypeFloat ? OpFConvert : scalar.operands[1] != 0 ? OpSConvert : OpUConvert, type, {value});
}

Id Code::Local(Id type, Id initializer) {
  const Id pointer = editor.Pointer(spv::StorageClass::Function, type);
  Instr variable = {OpVariable, pointer, editor.NewId(pointer), {Raw(spv::StorageClass::Function)}};
  if (initializer != 0) variable.operands.push_back(initializer);
  std::vector<Instr>& entry = function.blocks.front().code;
  return entry.insert(entry.begin(), std::move(variable))->result;
}

void Code::Begin(Id label) { function.blocks.insert(function.blocks.begin() + ++block_, {label}); }

void Code::GoOn(Id label) {
  Do(OpBranch, {label});
  Begin(label);
}

void Code::Take(size_t count) {
  for (size_t i = 0; i < count; ++i) Append(std::move(rest[i]));
  rest.erase(rest.begin(), rest.begin() + count);
}

void Code::Close() {
  Take(rest.size());
  for (const Id next : function.blocks[block_].Successors()) {
    for (Instr& instr : function.Find(next).code) {
      if (instr.op == OpPhi) std::ranges::replace(instr.operands, first_label_, label());
    }
  }
}

}  // namespace shrike::fuzz::edit

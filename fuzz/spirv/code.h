// Places in functions, and the writing of new instructions and blocks at one.
#pragma once

#include <cstddef>
#include <vector>

#include "fuzz/spirv/editor.h"
#include "fuzz/spirv/flow.h"

namespace shrike::fuzz::edit {

// The place before an instruction. It is of no use once code has been written there.
struct Site {
  Function* function = nullptr;
  const Flow* flow = nullptr;
  size_t block_index = 0;
  size_t index = 0;

  Block& block() const { return function->blocks[block_index]; }
  Instr& instr() const { return block().code[index]; }
  // Whether the block may be cut here, `offset` instructions further on.
  bool CanCut(size_t offset = 0) const;
  // The results that dominate the place.
  std::vector<const Instr*> Dominating() const;
};

class Code {
 public:
  // Cuts the block. The instructions from the site on wait in `rest` for Close.
  Code(Editor& editor, const Site& site);

  Id Emit(spv::Op op, Id type, Ids operands);
  void Do(spv::Op op, Ids operands = {}) { Append({op, 0, 0, std::move(operands)}); }
  void Append(Instr instr) { function.blocks[block_].code.push_back(std::move(instr)); }
  // An operation whose result has the type of its first operand.
  Id Binary(spv::Op op, Id left, Id right) { return Emit(op, editor.TypeOf(left), {left, right}); }
  Id WithConstant(spv::Op op, Id left, uint64_t bits);
  Id Glsl(uint32_t instruction, Id type, Ids operands);
  Id Extract(Id composite, uint32_t index);
  Id Load(Id pointer) { return Emit(OpLoad, editor.Global(editor.TypeOf(pointer)).operands[1], {pointer}); }
  // Between integer types of any widths and signs, or between float types.
  Id Convert(Id value, Id type);
  Id Local(Id type, Id initializer = 0);

  Id label() const { return function.blocks[block_].label; }
  // Opens a block. The one before must have its terminator.
  void Begin(Id label);
  // Ends the open block with a branch to a new one.
  void GoOn(Id label);
  // Moves the first instructions of `rest` here.
  void Take(size_t count);
  void Close();

  Editor& editor;
  Function& function;
  std::vector<Instr> rest;

 private:
  size_t block_;
  Id first_label_;
};

}  // namespace shrike::fuzz::edit

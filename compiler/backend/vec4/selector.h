// The state of instruction selection, which its families share.
#pragma once

#include <array>

#include "compiler/backend/vec4/folding.h"
#include "compiler/backend/vec4/program.h"

namespace shrike::vec4 {

// Component I of an IR value always lies in channel I of its register.
class Selector {
 public:
  explicit Selector(const ir::Shader& source) : shader(source), folding(source) {}

  uint32_t NewRegister(Lifetime lifetime);
  // A source of an instruction, through its swizzle. An absent one is zero.
  Source Read(ir::InstrId instr, uint32_t position) const;
  // What a load_reg or a store_reg accesses, or the start of the array that it indexes.
  uint32_t RegisterOf(ir::InstrId access) const;
  Destination StoredBy(ir::InstrId store) const;
  // Where a result goes, with whatever folds into it. Only the last instruction of an expansion may write there, since
  // it may be a register that the others read.
  Destination Define(ir::Value value);

  // One that would write no channel is left out.
  void Emit(const Instruction& instruction);
  // An intermediate result, in a new register.
  Source Temporary(Opcode opcode, uint8_t mask, const std::array<Source, 4>& srcs);

  const ir::Shader& shader;
  const Folding folding;
  Program program;
  // Where each value, and each register that was declared, is found.
  ir::IdMap<ir::Value, Source> places;
};

inline uint8_t MaskOf(ir::Shape shape) { return ir::BitMask(shape.components); }

[[noreturn]] void RejectUnlowered(const ir::Instr& instr);

// These take both the instructions that fold into sources, and those that do not.
void SelectAlu(Selector& selector, ir::InstrId id);
void SelectIntrinsic(Selector& selector, ir::InstrId id);

}  // namespace shrike::vec4

// Appends to a machine program, and moves operands to where an instruction can read them.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "compiler/backend/machine_ir.h"

namespace shrike::backend {

using isa::Opcode;

// Single words, each a constant or part of a register.
using Words = std::vector<Operand>;
Words Split(const Operand& tuple);

class Emitter {
 public:
  // Names a block that may not have been started yet.
  enum class Label : uint32_t {};

  Emitter();

  Operand NewRegister(File file, uint32_t size = 1);
  // What the launch left in a physical register.
  Operand Launch(File file, uint32_t index, uint32_t size = 1);
  Operand WholeWave(uint32_t index);

  // These take operands as they are. The reference lasts until the next instruction.
  Instr& Emit(Instr instr);
  Instr& Emit(Opcode opcode, std::vector<Operand> defs, std::vector<Operand> srcs, int32_t immediate = 0);
  Instr& last() { return program_.blocks.back().instrs.back(); }

  // An instruction of the vector ALU, with a new register for its result. Sources may be anywhere.
  Operand Vector(Opcode opcode, Operand a, Operand b = {}, Operand c = {});
  // The same, but on the scalar ALU if no source is in a vector register and that ALU can do it.
  Operand Integer(Opcode opcode, Operand a, Operand b = {}, Operand c = {});
  // An instruction of the scalar ALU, with a new register or with `dst` for its result.
  Operand Scalar(Opcode opcode, Operand a, Operand b = {});
  void Assign(Operand dst, Opcode opcode, Operand a, Operand b = {});
  // Lets a new register be updated in place.
  Operand Accumulator(Operand first);
  // Sets scc to whether a lane that is awake has its bit in the mask.
  void TestAny(Operand mask);

  Operand InVgpr(Operand word);
  Operand InSgpr(Operand word);
  // The words in consecutive vector registers: where they already are if possible.
  Operand Tuple(std::span<const Operand> words);
  // The words in a new register.
  Operand Collect(std::span<const Operand> words, File file = File::kVector);

  // Float results between these two are rounded toward zero.
  void BeginTowardZero();
  void EndTowardZero();

  Label NewLabel();
  // Starts a block, into which the wave falls from the last.
  void Start(Label label);
  // Says that lanes may go from the current block to `label`.
  void AddLaneEdge(Label label);
  // Starts a block, into which both the wave and the lanes fall.
  void Continue(Label label);
  // Ends the current block. Start or Continue must follow.
  void Branch(Opcode opcode, Label target);
  // Branches always, and starts a block that nothing reaches.
  void Jump(Label target);

  // Repeats `round` until it leaves no lane awake, and then wakes the lanes that entered.
  void RepeatWhileAwake(const std::function<void()>& round);

  Program Finish() &&;

 private:
  Program program_;
  std::vector<uint32_t> label_blocks_;
};

}  // namespace shrike::backend

// Which IR instructions become part of another one's operands, and need no instruction of their own.
#pragma once

#include <optional>
#include <span>

#include "compiler/ir/shader.h"
#include "compiler/isa/vec4/instruction.h"

namespace shrike::vec4 {

class Folding {
 public:
  explicit Folding(const ir::Shader& shader);

  // Its users read a literal, an input, a register or a modified operand in its place.
  bool into_sources(ir::InstrId instr) const { return into_sources_[instr]; }
  // It is a saturation or a store to a register, which the instruction before it does as it writes.
  bool into_destination(ir::InstrId instr) const { return into_destination_[instr]; }
  // All of the register's accesses lie in one block, the stores first.
  bool is_written_once(ir::Value reg) const { return !rewritten_[reg]; }

 private:
  void FindRewrittenRegisters(std::span<const ir::InstrId> instrs);
  void FoldSources(std::span<const ir::InstrId> instrs);
  bool FoldsIntoItsUser(ir::InstrId instr) const;
  bool StoresWhatPrecedes(ir::InstrId instr) const;

  const ir::Shader& shader_;
  ir::IdMap<ir::InstrId, bool> into_sources_;
  ir::IdMap<ir::InstrId, bool> into_destination_;
  ir::IdMap<ir::Value, bool> rewritten_;
};

// A load of inputs as an operand, if it has a constant place inside one four-word slot.
std::optional<Source> InputOperand(const ir::Shader& shader, ir::InstrId instr);

}  // namespace shrike::vec4

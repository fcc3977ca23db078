// What the tactics for SPIR-V work on: a valid module as functions and blocks, which Finish mends after any edit.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <vector>

#include "fuzz/spirv/module.h"
#include "fuzz/triage/reduce/tactic.h"

namespace shrike::fuzz {

class SpirvEdit {
 public:
  struct Block {
    uint32_t label = 0;
    // Up to the terminator, which is the last. An erased one is an OpNop.
    std::vector<EditableInstr> instrs = {};

    // The OpSelectionMerge or OpLoopMerge, or null.
    EditableInstr* merge();
    // The labels that the terminator names, as places to edit.
    std::vector<uint32_t*> targets();
    // Takes the place of the terminator, and of a selection's merge instruction.
    void EndWith(EditableInstr terminator);
    void BranchTo(uint32_t target) { EndWith({.op = spv::Op::OpBranch, .operands = {target}, .id_positions = {0}}); }
  };

  struct Function {
    // The OpFunction and its parameters.
    std::vector<EditableInstr> head;
    std::vector<Block> blocks = {};
  };

  // The attempt's program must be SPIR-V.
  explicit SpirvEdit(Attempt& edited);

  Attempt& attempt;
  SpirvProgram& program;
  // All that comes before the functions.
  std::vector<EditableInstr> globals;
  std::vector<Function> functions;

  bool Take() const { return attempt.Take(); }
  // The same for a site at which control flow will change.
  bool TakeToReshape() {
    reshaped_ = true;
    return Take();
  }
  // Of all functions.
  std::vector<Block*> Blocks();
  std::vector<EditableInstr*> Instrs();
  // 0 for an id that has no type.
  uint32_t TypeOf(uint32_t id) const;
  // The op that declares a type.
  spv::Op KindOf(uint32_t type) const;
  // Whether a type has a null constant.
  bool IsData(uint32_t type) const;
  // Whether the instruction is there for its own sake, and not for its uses.
  bool IsRoot(const EditableInstr& instr) const;

  // Whatever used the instruction's result then uses `replacement`, or a null constant.
  void Erase(EditableInstr& instr, uint32_t replacement = 0);
  uint32_t NewId() { return header_.NewId(); }
  void Rename(uint32_t id, uint32_t replacement) { renamed_[id] = replacement; }

  // Drops unreachable blocks, mends phis, erases what the edit made dead, and stores the module in the attempt.
  void Finish();

 private:
  uint32_t NullOf(uint32_t type);
  void ApplyRenames();
  void DropUnreachable(Function& function);
  void MendPhis(Function& function);
  std::set<uint32_t> FindLive();
  void DropDanglingAnnotations();
  std::vector<uint32_t> Words();

  EditableModule header_;
  std::map<uint32_t, uint32_t> types_;
  std::map<uint32_t, spv::Op> kinds_;
  std::map<uint32_t, uint32_t> renamed_;
  // The results that nothing used before the edit.
  std::set<uint32_t> unused_;
  bool reshaped_ = false;
};

// Whether the instruction only describes the id that is its first operand.
bool IsSpirvAnnotation(spv::Op op);

}  // namespace shrike::fuzz

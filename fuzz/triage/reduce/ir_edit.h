// What the tactics for IR work on. None of it uses a pass, since any pass may be the guilty one.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "compiler/ir/builder.h"
#include "fuzz/triage/reduce/tactic.h"

namespace shrike::fuzz {

struct ObservedValue {
  ir::Constant first = {};
  ir::Constant last = {};
  bool defined = false;
};

class IrEdit {
 public:
  // The attempt's program must be IR.
  explicit IrEdit(Attempt& edited);

  Attempt& attempt;
  ir::Shader& shader;
  // As they were before the edit.
  const std::vector<ir::InstrId> instrs;

  bool Take() const { return attempt.Take(); }
  // Whether the instruction is alive, and gives a number that another could stand for.
  bool IsData(ir::InstrId instr) const;
  // The ifs or the loops, each before those nested in it.
  std::vector<ir::NodeId> Constructs(ir::NodeKind kind) const;

  // What a value was in the first case, the first or the last time that it was defined. Zero if it never was. The
  // first call must come before any change.
  const ObservedValue& Observe(ir::Value value, std::optional<uint32_t> invocation = std::nullopt);

  // A constant at the start of the function that holds `near`.
  ir::Value Constant(ir::InstrId near, ir::Shape shape, const ir::Constant& components);
  void ReplaceByConstant(ir::Value value, const ir::Constant& components);
  // A new storage buffer, in the shader and in each case.
  ir::VarId AddBuffer(ir::TypeId type, const Bytes& contents);

  // Finish then erases all dead code, or none.
  void ForgetDeadCode() { kept_.clear(); }
  void KeepDeadCode() { kept_ = instrs; }
  // Erases what the edit made dead, and makes zeros of its undefs. Code that was dead before stays, since a finding
  // may depend on it.
  void Finish();

 private:
  // What has an effect, or is one of `roots`, or is needed by such.
  ir::IdMap<ir::InstrId, bool> FindLive(std::vector<ir::InstrId> roots) const;

  uint32_t old_limit_;
  // Finish leaves these, though they are dead.
  std::vector<ir::InstrId> kept_;
  std::optional<ir::IdMap<ir::Value, ObservedValue>> observed_;
};

// Merges each constant from handle `first` on with an equal one in its function.
void MergeEqualConstants(ir::Shader& shader, uint32_t first);

// Tactics on control flow and declarations (ir_structure.cc), and on memory (ir_memory.cc). IrTactics orders them.
void EraseConstructs(IrEdit& edit);
void EraseEffects(IrEdit& edit);
void EraseJumps(IrEdit& edit);
void KeepOneArm(IrEdit& edit, uint32_t arm);
void UnwrapLoops(IrEdit& edit);
void StoreEarlierValue(IrEdit& edit, bool unwrap);
void DropDeclarations(IrEdit& edit);

// Moves a store that shows up to some value, which it stores instead. Returns none if no site was taken.
ir::InstrId MoveLastStoreUp(IrEdit& edit);
void NarrowStores(IrEdit& edit);
void FlattenAccesses(IrEdit& edit);
void ReplaceByInput(IrEdit& edit);

}  // namespace shrike::fuzz

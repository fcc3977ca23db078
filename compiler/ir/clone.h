// Copying code. To clone a whole shader, copy the Shader.
#pragma once

#include "compiler/ir/control_flow.h"
#include "compiler/ir/shader.h"

namespace shrike::ir {

// What the copy uses in place of the original's values, variables and so on. Anything not mapped stands for itself.
struct CloneMap {
  IdMap<Value, Value> values;
  IdMap<VarId, VarId> variables;
  IdMap<FunctionId, FunctionId> functions;
  IdMap<TypeId, TypeId> types;

  Value Lookup(Value value) const { return values[value] ? values[value] : value; }
};

// Copies one instruction, not a phi or a jump, to `destination`, and records the copy in `map`.
InstrId CopyInstr(Shader& shader, InstrId instr, Cursor destination, CloneMap& map);

// Copies code, as MoveRange would move it, and records each copied value in `map`. Returns the place after the copy.
Cursor CopyRange(Shader& shader, Range range, Cursor destination, CloneMap& map);

// Rebuilds the shader without its erased nodes and unused types. Every handle changes.
void Sweep(Shader& shader);

}  // namespace shrike::ir

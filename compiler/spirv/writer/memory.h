// Variables, and the instructions that take derefs or offsets.
#pragma once

#include <vector>

#include "compiler/spirv/writer/access.h"
#include "compiler/spirv/writer/flat_memory.h"
#include "compiler/spirv/writer/memory_survey.h"
#include "compiler/spirv/writer/records.h"

namespace shrike::spirv::writer {

class Memory {
 public:
  // Declares all variables but images and those of functions.
  Memory(Context& context, Records& records);

  // At the start of the function's first block.
  void DeclareLocals(ir::FunctionId function);
  // The pointer for a deref of a whole function or private variable, or of a parameter.
  Id PointerTo(ir::Value deref) const;
  // The pointer for a deref of call data, or of one ray query.
  Id PointerToWhole(ir::Value deref);
  Term Write(ir::InstrId id);
  void Finish() { flat_.Finish(); }

 private:
  void Declare(ir::VarId var);
  spv::StorageClass StorageOfVariable(ir::VarId var) const;
  Id TypeOfQueries(ir::TypeId type);
  Id InitializerOf(const ir::Variable& variable);

  // The derefs after the root, outermost first.
  std::vector<ir::Value> StepsTo(ir::Value deref) const;
  std::vector<Term> IndicesOf(ir::Value deref);
  Term ElementOf(ir::Value deref);
  bool IsTyped(ir::Value deref) const;
  Cell CellOf(ir::Value deref);
  Place PlaceOf(ir::Value deref);
  Place BufferOf(ir::InstrId id, uint32_t position);

  Term AccessDeref(ir::InstrId id, Access::Kind kind);
  Term AccessLowered(ir::InstrId id, Access::Kind kind);
  Term AccessBytes(const Place& place, uint32_t stride, const Access& access);
  Term ArrayLength(ir::Value array);

  Context& context_;
  const ir::Shader& shader_;
  Code& code_;
  Records& records_;
  const MemorySurvey survey_;
  FlatMemory flat_;
  ir::IdMap<ir::VarId, Id> variables_;
  ir::IdMap<ir::VarId, Id> blocks_;
  // For call data, the op that passes it.
  ir::IdMap<ir::VarId, std::optional<ir::Op>> callers_;
  ir::IdMap<ir::FunctionId, std::vector<ir::VarId>> locals_;
};

}  // namespace shrike::spirv::writer

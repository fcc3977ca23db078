// Variables, and the instructions that take derefs or offsets.
#pragma once

#include <vector>

#include "compiler/spirv/writer/access.h"
#include "compiler/spirv/writer/flat_memory.h"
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
  Term Write(ir::InstrId id);
  void Finish() { flat_.Finish(); }

 private:
  FlatMemory::Needs Survey();
  void SurveyAccess(ir::InstrId id, FlatMemory::Needs& needs);
  void LayOutShared(FlatMemory::Needs& needs);
  void Declare(ir::VarId var);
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
  const ir::IdMap<ir::Value, bool> made_up_;

  // What Survey finds: the variables that are accessed by byte, and where the shared ones among them lie.
  bool flat_shared_ = false;
  bool flat_push_ = false;
  ir::VarId used_push_;
  ir::IdMap<ir::VarId, bool> is_flat_;
  ir::IdMap<ir::VarId, uint32_t> shared_offsets_;

  FlatMemory flat_;
  ir::IdMap<ir::VarId, Id> variables_;
  ir::IdMap<ir::VarId, Id> blocks_;
  ir::IdMap<ir::FunctionId, std::vector<ir::VarId>> locals_;
};

}  // namespace shrike::spirv::writer

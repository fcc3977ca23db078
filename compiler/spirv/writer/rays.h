// The ops on rays: calls of other shaders, and ray queries.
#pragma once

#include "compiler/spirv/writer/context.h"
#include "compiler/spirv/writer/images.h"
#include "compiler/spirv/writer/memory.h"
#include "compiler/spirv/writer/records.h"

namespace shrike::spirv::writer {

class RayWriter {
 public:
  RayWriter(Context& context, Records& records, Memory& memory, Images& images)
      : context_(context), records_(records), memory_(memory), images_(images) {}

  Term Write(ir::InstrId id);

 private:
  Id Scene(ir::InstrId id);
  void AddRay(ir::InstrId id, Operands& operands);
  Term AsWord(const Term& truth);
  Term Ask(ir::InstrId id, Id query);

  Context& context_;
  Records& records_;
  Memory& memory_;
  Images& images_;
};

}  // namespace shrike::spirv::writer

// Hands each instruction to the writer of its family, and writes the few that have none.
#pragma once

#include "compiler/spirv/writer/context.h"
#include "compiler/spirv/writer/floats.h"
#include "compiler/spirv/writer/images.h"
#include "compiler/spirv/writer/memory.h"
#include "compiler/spirv/writer/rays.h"
#include "compiler/spirv/writer/records.h"

namespace shrike::spirv::writer {

class InstructionWriter {
 public:
  explicit InstructionWriter(Context& context);

  // Any instruction but a phi, a jump, a call or a parameter. It may close the block.
  void Write(ir::InstrId id);
  // Writes the debug printf whose words have been gathered, if there is one. That must be done before control leaves.
  void FlushPrint();
  void Finish(Id entry);

  Memory& memory() { return memory_; }
  const Records& records() const { return records_; }
  bool has_interlock() const { return has_interlock_; }

 private:
  Term Compute(ir::InstrId id);
  Term Alu(ir::InstrId id);
  Term Intrinsic(ir::InstrId id);
  void Barrier(ir::Scope scope);
  void OnStream(spv::Op plain, spv::Op with_stream, uint32_t stream);
  Term IsHelper();
  Operands Counts(ir::InstrId id);
  Term Clock(ir::Scope scope);
  void Print(const Term& word);

  Context& context_;
  const ir::Shader& shader_;
  Module& module_;
  Code& code_;
  Records records_;
  Memory memory_;
  Images images_;
  FloatWriter floats_;
  RayWriter rays_{context_, records_, memory_, images_};
  bool has_interlock_ = false;
  bool demotes_ = false;
  bool has_streams_ = false;
  bool has_subgroup_ops_ = false;
  bool calls_shaders_ = false;
  // The format and the arguments so far.
  Operands print_;
};

}  // namespace shrike::spirv::writer

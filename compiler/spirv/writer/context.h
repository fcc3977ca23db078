// What all parts of the writer share: the shader, the module, and the term of each value written so far.
#pragma once

#include "compiler/ir/shader.h"
#include "compiler/spirv/writer/code.h"
#include "compiler/spirv/writer/memory_types.h"
#include "compiler/spirv/writer/module.h"
#include "compiler/spirv/writer/origins.h"

namespace shrike::spirv::writer {

struct Context {
  explicit Context(const ir::Shader& source);

  // A source through its swizzle. None for one that is absent.
  Term Read(ir::InstrId instr, uint32_t position);
  Term Read(ir::InstrId instr, uint32_t position, ir::ScalarKind kind);
  Term ReadBits(ir::InstrId instr, uint32_t position) { return Read(instr, position, ir::ScalarKind::kUint); }
  // The binding that a handle belongs to.
  HandleOrigin OriginOf(ir::Value handle) const;

  // A variable for a binding, or an array of `count` if that is not 1.
  Id AddDescriptorVariable(spv::StorageClass storage, Id type, Binding binding, uint32_t count);
  // Says that `id` depends on the element of an array of descriptors, unless that is a constant.
  void MarkNonUniform(Id id, const Term& element, spv::Capability dynamic, spv::Capability non_uniform);

  const ir::Shader& shader;
  const Origins origins;
  Module module;
  Code code{module};
  MemoryTypes types{shader.types, module};
  // A deref has a term only if it is a parameter, whose id that holds.
  ir::IdMap<ir::Value, Term> terms;
  // Whether invocations may pass data through buffers or images.
  bool communicates = false;
};

}  // namespace shrike::spirv::writer

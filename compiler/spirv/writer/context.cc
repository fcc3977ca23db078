#include "compiler/spirv/writer/context.h"

#include <algorithm>

#include "compiler/ir/query.h"
#include "compiler/ir/walk.h"
#include "runtime/base/error.h"
#include "runtime/device/case.h"

namespace shrike::spirv::writer {
namespace {

// SPIR-V's universal limit.
constexpr Id kMaxId = 4'194'302;

// A debug printf logs the id of its format, so formats keep theirs.
std::set<Id> FormatIds(const ir::Shader& shader) {
  std::set<Id> ids;
  for (const ir::PrintFormat& format : shader.info.print_formats) {
    if (format.id == 0 || format.id > kMaxId || !ids.insert(format.id).second) {
      Unsupported("the print format {}, which cannot be a SPIR-V id", format.id);
    }
  }
  return ids;
}

}  // namespace

Context::Context(const ir::Shader& source) : shader(source), origins(source), module(FormatIds(source)) {
  communicates = std::ranges::any_of(AllInstrs(shader), [&](ir::InstrId instr) {
    return shader[instr].op == ir::Op::kBarrier || shader[instr].attrs.access == ir::Access::kVolatile;
  });
}

Term Context::Read(ir::InstrId instr, uint32_t position) {
  const ir::Src& src = shader.src(instr, position);
  if (!src.value) return {};
  const Term whole = terms[src.value];
  const bool is_alu = shader[instr].kind() == ir::OpKind::kAlu;
  const uint32_t count = is_alu ? ComponentsRead(shader[instr], position) : whole.shape.components;
  const auto swizzle = std::span(src.swizzle).first(count);
  if (std::ranges::equal(swizzle, std::span(ir::kIdentitySwizzle).first(whole.shape.components))) return whole;
  if (count > 1 && whole.shape.components > 1 && !whole.constant) {
    Operands operands = {whole, whole};
    operands.insert(operands.end(), swizzle.begin(), swizzle.end());
    return code.Emit(spv::Op::OpVectorShuffle, {whole.kind, {whole.shape.bits, count}}, operands);
  }
  std::vector<Term> scalars;
  for (const uint32_t component : swizzle) {
    const Scalar origin = origins.Resolve({src.value, component});
    scalars.push_back(code.Component(terms[origin.value], origin.component));
  }
  return code.Vector(scalars);
}

Term Context::Read(ir::InstrId instr, uint32_t position, ir::ScalarKind kind) {
  const Term term = Read(instr, position);
  return term ? code.As(term, kind) : term;
}

HandleOrigin Context::OriginOf(ir::Value handle) const {
  const std::optional<HandleOrigin> origin = origins.OfHandle(handle);
  if (!origin) Unsupported("a handle that does not come from one binding");
  return *origin;
}

Id Context::AddDescriptorVariable(spv::StorageClass storage, Id type, Binding binding, uint32_t count) {
  if (binding.set == kDeviceSet) Unsupported("an access by byte to the shader record");
  if (count == 0) module.Require(spv::Capability::RuntimeDescriptorArray);
  const Id variable = module.AddGlobal(storage, count == 1 ? type : module.ArrayOf(type, count));
  module.Decorate(variable, spv::Decoration::DescriptorSet, {binding.set});
  module.Decorate(variable, spv::Decoration::Binding, {binding.binding});
  return variable;
}

void Context::MarkNonUniform(Id id, const Term& element, spv::Capability dynamic, spv::Capability non_uniform) {
  if (!element || element.constant) return;
  for (const spv::Capability capability : {spv::Capability::ShaderNonUniform, dynamic, non_uniform}) {
    module.Require(capability);
  }
  module.Decorate(id, spv::Decoration::NonUniform);
}

}  // namespace shrike::spirv::writer

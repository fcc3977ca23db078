#include "compiler/spirv/writer/access.h"

#include <array>
#include <utility>

#include "compiler/ir/atomics.h"
#include "runtime/base/error.h"

namespace shrike::spirv::writer {
namespace {

using enum spv::Op;
using spv::StorageClass;

struct AtomicOpcode {
  ir::AtomicOp op;
  spv::Op opcode;
  spv::Capability capability = spv::Capability::Shader;
};

constexpr auto kAtomicOpcodes = std::to_array<AtomicOpcode>({
    {ir::AtomicOp::kAdd, OpAtomicIAdd},
    {ir::AtomicOp::kImin, OpAtomicSMin},
    {ir::AtomicOp::kUmin, OpAtomicUMin},
    {ir::AtomicOp::kImax, OpAtomicSMax},
    {ir::AtomicOp::kUmax, OpAtomicUMax},
    {ir::AtomicOp::kAnd, OpAtomicAnd},
    {ir::AtomicOp::kOr, OpAtomicOr},
    {ir::AtomicOp::kXor, OpAtomicXor},
    {ir::AtomicOp::kExchange, OpAtomicExchange},
    {ir::AtomicOp::kCompareExchange, OpAtomicCompareExchange},
    {ir::AtomicOp::kFadd, OpAtomicFAddEXT, spv::Capability::AtomicFloat32AddEXT},
    {ir::AtomicOp::kFmin, OpAtomicFMinEXT, spv::Capability::AtomicFloat32MinMaxEXT},
    {ir::AtomicOp::kFmax, OpAtomicFMaxEXT, spv::Capability::AtomicFloat32MinMaxEXT},
});

// Between Booleans and words, or between kinds.
Term Convert(Code& code, const Term& value, Form form) {
  if (value.shape == form.shape) return code.As(value, form.kind);
  if (value.shape.bits == 1) return code.Select(value, Splat(form, 1), Splat(form, 0));
  return code.Test(OpINotEqual, code.Bits(value), Splat(FormOf(value.shape), 0));
}

bool IsOfWorkgroup(const Cell& cell) {
  return cell.storage == StorageClass::Workgroup || cell.storage == StorageClass::TaskPayloadWorkgroupEXT;
}

bool HasAtomics(const Cell& cell) {
  return cell.form.shape.bits >= 32 && cell.form.shape.components == 1 &&
         (cell.storage == StorageClass::StorageBuffer || cell.storage == StorageClass::PhysicalStorageBuffer ||
          IsOfWorkgroup(cell) || cell.storage == StorageClass::Image);
}

// The IR's atomics are relaxed: its barriers do the ordering.
Term PerformAtomically(Context& context, const Cell& cell, const Access& access, const Term& data) {
  Code& code = context.code;
  if (cell.form.kind == ir::ScalarKind::kFloat && cell.storage == StorageClass::TaskPayloadWorkgroupEXT)
    Unsupported("an atomic on a float of a payload");
  if (cell.form.shape.bits == 64) context.module.Require(spv::Capability::Int64Atomics);
  const spv::Scope scope = IsOfWorkgroup(cell) ? spv::Scope::Workgroup : spv::Scope::Device;
  Operands operands = {cell.pointer, Number(std::to_underlying(scope)), Number(0)};
  if (access.kind == Access::Kind::kLoad) return code.Emit(OpAtomicLoad, cell.form, operands);
  if (access.comparand) {
    operands.insert(operands.end(), {Number(0), data, code.As(access.comparand, cell.form.kind)});
  } else {
    operands.emplace_back(data);
  }
  if (access.kind == Access::Kind::kAtomic) {
    const AtomicOpcode& row = RowOfAtomic(kAtomicOpcodes, access.attrs.atomic);
    context.module.Require(row.capability);
    return code.Emit(row.opcode, cell.form, operands);
  }
  code.Do(OpAtomicStore, operands);
  return {};
}

Term PerformPlainly(Context& context, const Cell& cell, const Access& access, const Term& data) {
  using enum spv::MemoryAccessMask;
  const bool is_physical = cell.storage == StorageClass::PhysicalStorageBuffer;
  const spv::MemoryAccessMask mask =
      (access.attrs.access >= ir::Access::kVolatile ? Volatile : MaskNone) | (is_physical ? Aligned : MaskNone);
  Operands operands = {cell.pointer};
  if (data) operands.emplace_back(data);
  if (mask != MaskNone) operands.emplace_back(mask);
  if (is_physical) operands.emplace_back(cell.form.shape.bits / 8u);
  if (!data) return context.code.Emit(OpLoad, cell.form, operands);
  context.code.Do(OpStore, operands);
  return {};
}

Term Interpolate(Context& context, const Cell& cell, const Term& offset) {
  if (cell.form.kind != ir::ScalarKind::kFloat || cell.form.shape.bits != 32) {
    Unsupported("interpolation at an offset of an input that is not of 32-bit floats");
  }
  context.module.Require(spv::Capability::InterpolationFunction);
  return context.code.Glsl(GLSLstd450InterpolateAtOffset, cell.form,
                           {cell.pointer, context.code.As(offset, ir::ScalarKind::kFloat)});
}

}  // namespace

Term Perform(Context& context, const Cell& cell, const Access& access) {
  if (access.kind == Access::Kind::kInterpolate) return Interpolate(context, cell, access.data);
  if (access.kind == Access::Kind::kAtomic && cell.form.kind == ir::ScalarKind::kBool)
    Unsupported("an atomic on a Boolean");
  const Term data = access.data ? Convert(context.code, access.data, cell.form) : Term{};
  const Term result = access.is_atomic() && HasAtomics(cell) ? PerformAtomically(context, cell, access, data)
                                                             : PerformPlainly(context, cell, access, data);
  return !result || result.shape == access.shape ? result : Convert(context.code, result, FormOf(access.shape));
}

Term ByComponent(Code& code, const Access& access, const std::function<Term(uint32_t, const Access&)>& perform) {
  std::vector<Term> results;
  Access part = access;
  part.shape.components = 1;
  for (uint32_t i = 0; i < access.shape.components; ++i) {
    if (access.kind == Access::Kind::kStore) part.data = code.Component(access.data, i);
    results.push_back(perform(i, part));
  }
  return access.kind == Access::Kind::kStore ? Term{} : code.Vector(results);
}

}  // namespace shrike::spirv::writer

#include "compiler/ir/query.h"

#include "compiler/ir/walk.h"
#include "runtime/base/error.h"

namespace shrike::ir {

bool HasImplicitLod(const Shader& shader, InstrId instr) {
  if (shader[instr].op != Op::kTexSample) return shader[instr].op == Op::kTexLod;
  return !shader.operand(instr, kTexLod) && !shader.operand(instr, kTexDdx);
}

Pointee PointeeOf(const Shader& shader, Value deref) {
  const Instr& instr = shader[deref];
  switch (instr.op) {
    case Op::kDerefVar:
      return {shader[instr.attrs.var].mode, shader[instr.attrs.var].type, deref, instr.attrs.var};
    case Op::kDerefCast:
      return {instr.attrs.mode, instr.attrs.type, deref, {}};
    case Op::kDerefParam: {
      const Param& param = shader[shader[EnclosingBody(shader, instr.block)].function].params[instr.attrs.index];
      return {param.mode, param.type, deref, {}};
    }
    case Op::kDerefMember:
    case Op::kDerefArray: {
      Pointee pointee = PointeeOf(shader, shader.operand(deref, 0));
      pointee.type = shader[pointee.type].child(instr.attrs.index).type;
      return pointee;
    }
    default:
      SHRIKE_FAIL("a {} is used as a deref", instr.info().name);
  }
}

bool IsRemovable(const Shader& shader, InstrId id) {
  const Instr& instr = shader[id];
  return instr.info().is(op_property::kRemovable) && !IsVolatile(instr.attrs.access);
}

bool IsReorderable(const Shader& shader, InstrId id) {
  const Instr& instr = shader[id];
  if (instr.info().is(op_property::kReorderable)) return true;
  if (!IsRemovable(shader, id)) return false;
  switch (instr.op) {
    case Op::kLoadDeref:
      return instr.attrs.access == Access::kReadOnly || IsReadOnly(PointeeOf(shader, shader.operand(id, 0)).mode);
    case Op::kLoad:
      return instr.attrs.access == Access::kReadOnly || IsReadOnly(instr.attrs.mode);
    case Op::kImageLoad:
      return instr.attrs.access == Access::kReadOnly;
    case Op::kTexSample:
      return !HasImplicitLod(shader, id);
    default:
      return instr.op == Op::kTexGather || instr.op == Op::kInterpolate || instr.op == Op::kInterpolateDeref;
  }
}

bool IsSpeculatable(const Shader& shader, InstrId instr) { return shader[instr].info().is(op_property::kPure); }

}  // namespace shrike::ir

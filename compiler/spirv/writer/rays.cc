#include "compiler/spirv/writer/rays.h"

#include <array>

namespace shrike::spirv::writer {

using enum spv::Op;
using ir::Op;
using ir::ScalarKind;

Id RayWriter::Scene(ir::InstrId id) {
  const ir::Value source = context_.shader.operand(id, 1);
  if (context_.shader.shape(source).bits == 32) return images_.LoadScene(id, 1);
  return context_.code.Make(OpConvertUToAccelerationStructureKHR, SceneType(context_), {context_.ReadBits(id, 1)});
}

// A vector and a limit, from each of the last two sources.
void RayWriter::AddRay(ir::InstrId id, Operands& operands) {
  Code& code = context_.code;
  for (const uint32_t position : {4, 5}) {
    const Term end = context_.Read(id, position, ScalarKind::kFloat);
    operands.emplace_back(
        code.Vector(std::array{code.Component(end, 0), code.Component(end, 1), code.Component(end, 2)}));
    operands.emplace_back(code.Component(end, 3));
  }
}

Term RayWriter::AsWord(const Term& truth) { return context_.code.Select(truth, Number(1), Number(0)); }

Term RayWriter::Ask(ir::InstrId id, Id query) {
  const ir::Instr& instr = context_.shader[id];
  const RayValueTraits& value = TraitsOf(instr.attrs.query);
  Module& module = context_.module;
  Operands operands = {query};
  if (value.of == RayValueTraits::Of::kEitherHit) operands.emplace_back(Number(instr.op == Op::kQueryCommitted));
  if (value.scalar == RayValueTraits::Scalar::kBool) return AsWord(context_.code.Emit(value.opcode, kTruth, operands));
  const Form form =
      FormOf(instr.shape, value.scalar == RayValueTraits::Scalar::kFloat ? ScalarKind::kFloat : ScalarKind::kUint);
  if (value.vectors == 1) return context_.code.Emit(value.opcode, form, operands);
  const bool is_matrix = value.value != RayValue::kVertices;
  if (!is_matrix) module.Require(spv::Capability::RayQueryPositionFetchKHR);
  const Id type = is_matrix ? module.Type(OpTypeMatrix, {module.TypeOf(form), value.vectors})
                            : module.ArrayOf(module.TypeOf(form), value.vectors);
  return context_.code.Emit(OpCompositeExtract, form,
                            {context_.code.Make(value.opcode, type, operands), instr.attrs.index});
}

Term RayWriter::Write(ir::InstrId id) {
  const ir::Instr& instr = context_.shader[id];
  Code& code = context_.code;
  if (instr.op == Op::kRayTmax)
    return records_.AccessAt(ir::Mode::kInput, {}, Number(slot::kRayTmax), {.shape = kWord.shape});
  // The hit's attributes are found by their storage class.
  if (instr.op == Op::kReportHit) {
    return AsWord(code.Emit(OpReportIntersectionKHR, kTruth,
                            {context_.Read(id, 1, ScalarKind::kFloat), context_.ReadBits(id, 2)}));
  }
  const Id object = memory_.PointerToWhole(context_.shader.operand(id, 0));
  switch (instr.op) {
    case Op::kTraceRay: {
      Operands operands = {Scene(id), context_.ReadBits(id, 2)};
      for (uint32_t i = 0; i < 4; ++i) operands.emplace_back(code.Component(context_.ReadBits(id, 3), i));
      AddRay(id, operands);
      operands.emplace_back(object);
      code.Do(OpTraceRayKHR, operands);
      return {};
    }
    case Op::kCallShader:
      code.Do(OpExecuteCallableKHR, {context_.ReadBits(id, 1), object});
      return {};
    case Op::kQueryStart: {
      Operands operands = {object, Scene(id), context_.ReadBits(id, 2), context_.ReadBits(id, 3)};
      AddRay(id, operands);
      code.Do(OpRayQueryInitializeKHR, operands);
      return {};
    }
    case Op::kQueryProceed:
      return AsWord(code.Emit(OpRayQueryProceedKHR, kTruth, {object}));
    case Op::kQueryStop:
      code.Do(OpRayQueryTerminateKHR, {object});
      return {};
    case Op::kQueryCommit:
      if (const Term distance = context_.Read(id, 1, ScalarKind::kFloat)) {
        code.Do(OpRayQueryGenerateIntersectionKHR, {object, distance});
      } else {
        code.Do(OpRayQueryConfirmIntersectionKHR, {object});
      }
      return {};
    default:
      return Ask(id, object);
  }
}

}  // namespace shrike::spirv::writer

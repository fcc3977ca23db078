#include "compiler/spirv/writer/instructions.h"

#include <spirv/unified1/NonSemanticDebugPrintf.h>

#include <algorithm>
#include <utility>

#include "compiler/ir/walk.h"
#include "compiler/spirv/writer/cross_lane.h"
#include "compiler/spirv/writer/integers.h"
#include "compiler/spirv/writer/textures.h"
#include "runtime/base/error.h"

namespace shrike::spirv::writer {

using enum spv::Op;
using ir::InstrId;
using ir::Op;
using ir::ScalarKind;
using spv::Capability;

InstructionWriter::InstructionWriter(Context& context)
    : context_(context),
      shader_(context.shader),
      module_(context.module),
      code_(context.code),
      records_(context),
      memory_(context, records_),
      images_(context),
      floats_(shader_, module_, code_) {
  for (const InstrId id : AllInstrs(shader_)) {
    const ir::Instr& instr = shader_[id];
    demotes_ |= instr.op == Op::kDemote;
    has_interlock_ |= instr.op == Op::kBeginInterlock || instr.op == Op::kEndInterlock;
    has_streams_ |= (instr.op == Op::kEmitVertex || instr.op == Op::kEndPrimitive) && instr.attrs.index != 0;
    has_subgroup_ops_ |= instr.info().is(ir::op_property::kSubgroupOp);
    calls_shaders_ |= instr.op == Op::kTraceRay || instr.op == Op::kCallShader || instr.op == Op::kReportHit;
  }
  for (const ir::PrintFormat& format : shader_.info.print_formats) {
    module_.Add(Section::kStrings, OpString, WithString({format.id}, format.text));
  }
}

void InstructionWriter::Finish(Id entry) {
  memory_.Finish();
  floats_.DeclareControls(entry);
  // The branches that the writer adds for an access part the lanes as much as the shader's own do.
  // Vulkan forbids the mode beside a call of another shader, which may move an invocation to another subgroup.
  if (has_subgroup_ops_ && code_.has_branches() && !calls_shaders_) {
    module_.RequireExtension("SPV_KHR_maximal_reconvergence");
    module_.Add(Section::kModes, OpExecutionMode, {entry, spv::ExecutionMode::MaximallyReconvergesKHR});
  }
}

void InstructionWriter::Write(InstrId id) {
  const Term result = Compute(id);
  context_.terms[id] = result;
}

Term InstructionWriter::Compute(InstrId id) {
  const ir::Instr& instr = shader_[id];
  switch (instr.kind()) {
    // Zero stands for an undef. A guard would not hold against an OpUndef, which may differ at each use.
    case ir::OpKind::kConst:
    case ir::OpKind::kUndef:
      return {FormOf(instr.shape), 0, instr.constant};
    case ir::OpKind::kDeref:
      return {};
    case ir::OpKind::kAlu:
      return Alu(id);
    case ir::OpKind::kTexture:
      return WriteTexture(context_, images_, id);
    default:
      return Intrinsic(id);
  }
}

Term InstructionWriter::Alu(InstrId id) {
  const ir::Instr& instr = shader_[id];
  const ir::OpInfo& info = instr.info();
  const auto kind_of = [](const ir::OperandType& type) {
    return type.is_float() ? ScalarKind::kFloat : ScalarKind::kUint;
  };
  const bool moves = instr.op == Op::kMov || instr.op == Op::kBcsel || IsVec(instr.op);
  std::vector<Term> operands;
  operands.reserve(instr.num_srcs);
  for (uint32_t i = 0; i < instr.num_srcs; ++i) {
    operands.push_back(moves ? context_.Read(id, i) : context_.Read(id, i, kind_of(info.srcs[i])));
  }
  if (instr.op == Op::kBcsel) return code_.Select(operands[0], operands[1], operands[2]);
  if (moves) return code_.Vector(operands);
  const Form result = FormOf(instr.shape, kind_of(info.result));
  return info.result.is_float() || info.srcs[0].is_float() ? floats_.Write(instr, result, operands)
                                                           : WriteIntegerOp(module_, code_, instr.op, result, operands);
}

void InstructionWriter::Barrier(ir::Scope scope) {
  using enum spv::MemorySemanticsMask;
  const bool has_shared = TraitsOf(shader_.info.stage).has_workgroups;
  const Term semantics = Number(
      std::to_underlying(AcquireRelease | UniformMemory | ImageMemory | (has_shared ? WorkgroupMemory : MaskNone)));
  const Term device = Number(std::to_underlying(spv::Scope::Device));
  if (scope == ir::Scope::kNone) return code_.Do(OpMemoryBarrier, {device, semantics});
  if (scope == ir::Scope::kSubgroup) module_.Require(Capability::GroupNonUniform);
  const spv::Scope waiting = scope == ir::Scope::kSubgroup ? spv::Scope::Subgroup : spv::Scope::Workgroup;
  code_.Do(OpControlBarrier, {Number(std::to_underlying(waiting)), device, semantics});
}

void InstructionWriter::OnStream(spv::Op plain, spv::Op with_stream, uint32_t stream) {
  if (!has_streams_) return code_.Do(plain);
  module_.Require(Capability::GeometryStreams);
  code_.Do(with_stream, {Number(stream)});
}

Term InstructionWriter::IsHelper() {
  if (!demotes_)
    return records_.AccessAt(ir::Mode::kInput, {}, Number(slot::kHelperInvocation), {.shape = kTruth.shape});
  module_.Require(Capability::DemoteToHelperInvocation);
  return code_.Emit(OpIsHelperInvocationEXT, kTruth, {});
}

Operands InstructionWriter::Counts(InstrId id) {
  const Term counts = context_.ReadBits(id, 0);
  Operands operands;
  for (uint32_t i = 0; i < counts.shape.components; ++i) operands.emplace_back(code_.Component(counts, i));
  if (shader_[id].op == Op::kLaunchMeshes && records_.payload() != 0) operands.emplace_back(records_.payload());
  return operands;
}

Term InstructionWriter::Clock(ir::Scope scope) {
  module_.Require(Capability::ShaderClockKHR);
  const spv::Scope whose = scope == ir::Scope::kSubgroup ? spv::Scope::Subgroup : spv::Scope::Device;
  return code_.Emit(OpReadClockKHR, kAddress, {Number(std::to_underlying(whose))});
}

// A format's id starts a debug printf, and the words after it are its arguments.
void InstructionWriter::Print(const Term& word) {
  const auto is_word = [&](const ir::PrintFormat& format) { return word.Is(format.id); };
  if (const auto format = std::ranges::find_if(shader_.info.print_formats, is_word);
      format != shader_.info.print_formats.end()) {
    FlushPrint();
    print_ = {format->id};
    return;
  }
  if (print_.empty()) Unsupported("a print that does not follow the id of a format in its block");
  print_.emplace_back(word);
}

void InstructionWriter::FlushPrint() {
  if (print_.empty()) return;
  module_.RequireExtension("SPV_KHR_non_semantic_info", 6);
  print_.insert(print_.begin(), {module_.Import("NonSemantic.DebugPrintf"), NonSemanticDebugPrintfDebugPrintf});
  code_.Make(OpExtInst, module_.Type(OpTypeVoid), std::exchange(print_, {}));
}

Term InstructionWriter::Intrinsic(InstrId id) {
  const ir::Instr& instr = shader_[id];
  if (instr.op == Op::kUnreachable || instr.op == Op::kDemote || instr.info().is(ir::op_property::kTerminates))
    FlushPrint();
  if (instr.info().is(ir::op_property::kOnRays)) return rays_.Write(id);
  switch (instr.op) {
    case Op::kSystemValue:
      return records_.LoadSystemValue(instr.attrs.value, instr.attrs.index);
    case Op::kIsHelper:
      return IsHelper();
    case Op::kBarrier:
      Barrier(instr.attrs.scope);
      return {};
    case Op::kUnreachable:
      code_.End(OpUnreachable);
      return {};
    case Op::kTerminate:
      module_.RequireExtension("SPV_KHR_terminate_invocation", 6);
      code_.End(OpTerminateInvocation);
      return {};
    case Op::kDemote:
      module_.Require(Capability::DemoteToHelperInvocation);
      code_.Do(OpDemoteToHelperInvocation);
      return {};
    case Op::kIgnoreHit:
    case Op::kEndRay:
      code_.End(instr.op == Op::kEndRay ? OpTerminateRayKHR : OpIgnoreIntersectionKHR);
      return {};
    case Op::kLaunchMeshes:
      code_.End(OpEmitMeshTasksEXT, Counts(id));
      return {};
    case Op::kSetMeshSize:
      code_.Do(OpSetMeshOutputsEXT, Counts(id));
      return {};
    case Op::kBeginInterlock:
    case Op::kEndInterlock:
      code_.Do(instr.op == Op::kEndInterlock ? OpEndInvocationInterlockEXT : OpBeginInvocationInterlockEXT);
      return {};
    case Op::kClock:
      return Clock(instr.attrs.scope);
    case Op::kEmitVertex:
      OnStream(OpEmitVertex, OpEmitStreamVertex, instr.attrs.index);
      return {};
    case Op::kEndPrimitive:
      OnStream(OpEndPrimitive, OpEndStreamPrimitive, instr.attrs.index);
      return {};
    case Op::kPrint:
      Print(context_.Read(id, 0));
      return {};
    default:
      return instr.info().is(ir::op_property::kConvergent) ? WriteCrossLane(context_, records_, id) : memory_.Write(id);
  }
}

}  // namespace shrike::spirv::writer

// What a subgroup's stage adds: built-ins, helpers and discards, output records, emitted vertices and the print log.
#include <algorithm>

#include "oracle/ir/concrete.h"
#include "oracle/ir/system_value.h"

namespace shrike::oracle::flat {
namespace {

using ir::Mode;
using ir::Op;

bool IsInOutputRecord(const Declared& scalar) {
  return scalar.mode == Mode::kOutput || scalar.mode == Mode::kVertexOutput;
}

void StartScalar(const Window& record, const Declared& scalar) {
  if (scalar.initialized) return record.Put(scalar.offset, scalar.bits, scalar.bytes);
  record.Part(scalar.offset, scalar.bytes).Undefine();
}

}  // namespace

uint32_t ConcreteSubgroup::Primitive(uint32_t lane) const {
  if (TraitsOf(state_.launch.stage).has_workgroups) return group_.first_invocation / group_.invocations;
  return Invocation(lane) / std::max(state_.launch.invocations_per_primitive, 1U);
}

Window ConcreteSubgroup::Emitted(uint32_t lane, uint32_t vertex) {
  return state_.OfRecord(state_.launch.emitted,
                         uint64_t{Invocation(lane)} * state_.launch.max_emitted_vertices + vertex);
}

void ConcreteSubgroup::StartGroupOutputs() {
  const Case& launch = state_.launch;
  const uint64_t group = Primitive(0);
  if (launch.stage == Stage::kTask) state_.OfRecord(launch.payloads, group).Undefine();
  for (const Declared& scalar : program().declared) {
    const auto start = [&](const std::optional<RecordTable>& table, uint32_t count) {
      for (uint32_t i = 0; i < count; ++i) StartScalar(state_.OfRecord(table, group * count + i), scalar);
    };
    if (scalar.mode == Mode::kShared) StartScalar(state_.Shared(), scalar);
    if (scalar.mode == Mode::kPatchOutput) start(launch.patch_outputs, 1);
    if (scalar.mode == Mode::kVertexOutput) start(launch.mesh_vertices, launch.mesh_size.vertices);
    if (scalar.mode == Mode::kPrimitiveOutput) start(launch.mesh_primitives, launch.mesh_size.primitives);
  }
}

void ConcreteSubgroup::StartOutputs() {
  const Case& launch = state_.launch;
  if (first_local_ == 0) StartGroupOutputs();
  if (!TraitsOf(launch.stage).has_records) return;
  for (const uint32_t lane : EachLane(launched_)) {
    const Window outputs = Outputs(lane);
    for (const Declared& scalar : program().declared) {
      if (IsInOutputRecord(scalar)) StartScalar(outputs, scalar);
    }
    const Window inputs = state_.OfRecord(launch.inputs, Invocation(lane));
    if (launch.stage == Stage::kFragment && inputs.Word(slot::kHelperInvocation) != 0) helpers_ |= LaneBit(lane);
  }
}

// All but the device's words.
void ConcreteSubgroup::UndefineOutputs(uint32_t lane) {
  Outputs(lane).Part(0, slot::kFirstDeviceWord).Undefine();
  Outputs(lane).Part(kBuiltInBytes, UINT32_MAX).Undefine();
}

void ConcreteSubgroup::Finish() {
  const Case& launch = state_.launch;
  for (const uint32_t lane : EachLane(launch.stage == Stage::kGeometry ? launched_ : helpers_)) UndefineOutputs(lane);
  for (const uint32_t lane : EachLane(lost_)) {
    Outputs(lane).Undefine();
    state_.OfRecord(launch.calls, Invocation(lane)).Undefine();
    if (kRayStages.contains(launch.stage)) state_.OfRecord(launch.payloads, Invocation(lane)).Undefine();
    state_.OfRecord(launch.print_log, Invocation(lane)).Undefine();
    for (uint32_t vertex = 0; vertex < launch.max_emitted_vertices && Emitted(lane, vertex).size != 0; ++vertex) {
      Emitted(lane, vertex).Undefine();
    }
  }
}

void ConcreteSubgroup::EmitVertex(uint32_t lane, uint32_t stream) {
  const Window outputs = Outputs(lane);
  const uint32_t count = outputs.Word(slot::kEmittedCount);
  if (count >= state_.launch.max_emitted_vertices) {
    state_.NoteFault(Fault::Kind::kIllegal, "too many vertices", Invocation(lane));
    return Lose(LaneBit(lane), "too many vertices");
  }
  const Window vertex = Emitted(lane, count);
  for (const Declared& scalar : program().declared) {
    const Window from = outputs.Part(scalar.offset, scalar.bytes);
    const Window to = vertex.Part(scalar.offset, from.size);
    std::copy_n(from.data, to.size, to.data);
    std::copy_n(from.undefined, to.size, to.undefined);
  }
  for (const Declared& scalar : program().declared) outputs.Part(scalar.offset, scalar.bytes).Undefine();
  vertex.Put(slot::kStream, stream);
  outputs.Put(slot::kEmittedCount, count + 1);
}

void ConcreteSubgroup::ActOnStage(const Step& step, uint32_t lane) {
  const ir::Attributes& attributes = program().attributes[step.detail];
  const bool helper = HasLane(helpers_, lane);
  switch (step.op) {
    case Op::kSystemValue:
      return Write(step.result, lane,
                   SystemValueOf(attributes, state_.launch, program().workgroup_size, Invocation(lane), lane));
    case Op::kIsHelper:
      return Write(step.result, lane, helper ? 1 : 0);
    case Op::kUnreachable:
      state_.NoteFault(Fault::Kind::kIllegal, "unreachable", Invocation(lane));
      return Lose(LaneBit(lane), "unreachable");
    case Op::kTerminate:
    case Op::kDemote:
      if (!helper) Outputs(lane).Put(slot::kDiscarded, 1);
      helpers_ |= LaneBit(lane);
      return;
    case Op::kIgnoreHit:
    case Op::kEndRay:
      return Outputs(lane).Put(
          slot::kHitVerdict, std::to_underlying(step.op == Op::kEndRay ? HitVerdict::kEndsRay : HitVerdict::kIgnored));
    case Op::kSetMeshSize:
    case Op::kLaunchMeshes:
      for (uint32_t i = 0; first_local_ + lane == 0 && i < (step.op == Op::kSetMeshSize ? 2 : 3); ++i) {
        state_.OfRecord(state_.launch.patch_outputs, Primitive(lane))
            .Put(slot::kGroupCounts + 4 * i, Read(step.sources[i], lane), 4,
                 !HasLane(UndefinedIn(step, step.sources[i]), lane));
      }
      return;
    case Op::kEmitVertex:
      return EmitVertex(lane, attributes.index);
    case Op::kEndPrimitive:
      if (const uint32_t count = Outputs(lane).Word(slot::kEmittedCount); count != 0) {
        const Window vertex = Emitted(lane, count - 1);
        vertex.Put(slot::kEndsPrimitive, vertex.Word(slot::kEndsPrimitive) | 1U << attributes.index);
      }
      return;
    case Op::kPrint: {
      const Window log = state_.OfRecord(state_.launch.print_log, Invocation(lane));
      if (helper || log.Word(0) >= kPrintLogBytes / 4 - 1) return;
      log.Put(0, log.Word(0) + 1);
      return log.Put(4 * log.Word(0), Read(step.sources[0], lane), 4,
                     !HasLane(UndefinedIn(step, step.sources[0]), lane));
    }
    default:
      SHRIKE_FAIL("the interpreter lacks the op {}", ir::Info(step.op).name);
  }
}

}  // namespace shrike::oracle::flat

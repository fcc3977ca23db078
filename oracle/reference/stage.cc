// Barriers and clocks, and the instructions of one stage: demotion and derivatives, a geometry shader's emits, the
// counts of a task or a mesh, and an any-hit shader's verdict.
#include <utility>

#include "oracle/reference/families.h"
#include "oracle/reference/interpreter.h"
#include "oracle/spirv/table.h"
#include "oracle/value/float.h"
#include "runtime/base/random.h"

namespace shrike::oracle::reference {
namespace {

using enum spv::Op;
using Semantics = spv::MemorySemanticsMask;

struct DerivativeKind {
  // OpFwidth has none: it sums the magnitudes along both.
  std::optional<Axis> axis;
  Grain grain = Grain::kEither;
};

constexpr std::pair<spv::Op, DerivativeKind> kDerivatives[] = {
    {OpDPdx, {Axis::kX, Grain::kEither}},
    {OpDPdy, {Axis::kY, Grain::kEither}},
    {OpDPdxFine, {Axis::kX, Grain::kFine}},
    {OpDPdyFine, {Axis::kY, Grain::kFine}},
    {OpDPdxCoarse, {Axis::kX, Grain::kCoarse}},
    {OpDPdyCoarse, {Axis::kY, Grain::kCoarse}},
    {OpFwidth, {std::nullopt, Grain::kEither}},
    {OpFwidthFine, {std::nullopt, Grain::kFine}},
    {OpFwidthCoarse, {std::nullopt, Grain::kCoarse}},
};

constexpr std::pair<Semantics, MemoryClass> kMemoryClasses[] = {
    {Semantics::UniformMemory, MemoryClass::kBuffer},
    {Semantics::ImageMemory, MemoryClass::kImage},
    {Semantics::WorkgroupMemory, MemoryClass::kWorkgroup},
    {Semantics::OutputMemory, MemoryClass::kOutput},
};

uint32_t ConstantOperand(Decoder& decoder, const Instruction& instruction, size_t index) {
  const std::optional<uint64_t> bits = decoder.module().ScalarConstant(instruction[index]);
  if (!bits) Reject("{}: %{} is not a constant", instruction.Describe(), instruction[index]);
  return static_cast<uint32_t>(*bits);
}

// What the memory scope at `index`, and the semantics after it, order among the invocations of `needed`.
MemoryClasses OrderedClasses(Decoder& decoder, const Instruction& instruction, size_t index, spv::Scope needed) {
  const auto scope = static_cast<spv::Scope>(ConstantOperand(decoder, instruction, index));
  const auto semantics = static_cast<Semantics>(ConstantOperand(decoder, instruction, index + 1));
  if (scope == spv::Scope::Invocation || (scope == spv::Scope::Subgroup && needed != spv::Scope::Subgroup)) return 0;
  MemoryClasses classes = 0;
  for (const auto& [mask, kind] : kMemoryClasses) {
    if ((semantics & mask) != Semantics::MaskNone) classes |= ClassBit(kind);
  }
  return classes;
}

void DecodeControlBarrier(Decoder& decoder, const Instruction& instruction) {
  const auto scope = static_cast<spv::Scope>(ConstantOperand(decoder, instruction, 0));
  const MemoryClasses classes = OrderedClasses(decoder, instruction, 1, scope);
  decoder.effects().unbounded = true;
  if (scope != spv::Scope::Subgroup) return EmitWorkgroupBarrier(decoder, classes, instruction.position);
  decoder.Emit([classes](Interpreter& in) { in.subgroup().SubgroupBarrier(in.active(), classes); });
}

void DecodeDerivative(Decoder& decoder, const Instruction& instruction, DerivativeKind kind) {
  const Registers results = decoder.Result(instruction);
  decoder.Emit([kind, context = decoder.ContextOf(instruction), results,
                operand = decoder.Operand(instruction[0], results.size())](Interpreter& in) {
    const FloatContext complete = in.Complete(context);
    const Tangle tangle = in.QuadTangle();
    for (size_t i = 0; i < results.size(); ++i) {
      for (const uint32_t lane : in.lanes()) {
        const auto along = [&](Axis axis) {
          return in.Garble(Derivative(tangle, complete, in.row(operand[i]), lane, axis, kind.grain));
        };
        in.at(results[i], lane) =
            kind.axis ? along(*kind.axis)
                      : FAdd(complete, FAbs(complete, along(Axis::kX)), FAbs(complete, along(Axis::kY)));
      }
    }
  });
}

void DecodeDemote(Decoder& decoder) {
  decoder.effects().unbounded = true;
  decoder.Emit([built_ins = HelperBuiltIns(decoder)](Interpreter& in) {
    in.subgroup().Demote(in.active());
    for (const Register built_in : built_ins) {
      for (const uint32_t lane : in.lanes()) in.at(built_in, lane) = Value::Bool(true);
    }
  });
}

void DecodeEmit(Decoder& decoder, const Instruction& instruction, void (Subgroup::*action)(uint32_t, uint32_t)) {
  decoder.effects().unbounded = true;
  const uint32_t stream = instruction.operands.empty() ? 0 : ConstantOperand(decoder, instruction, 0);
  decoder.Emit([action, stream](Interpreter& in) {
    for (const uint32_t lane : in.lanes()) (in.subgroup().*action)(lane, stream);
  });
}

void DecodeGroupCounts(Decoder& decoder, const Instruction& instruction) {
  const bool launches = instruction.op == OpEmitMeshTasksEXT;
  Registers counts;
  for (size_t i = 0; i < (launches ? 3 : 2); ++i) counts.push_back(decoder.Scalar(instruction[i]));
  decoder.effects().unbounded = true;
  decoder.Emit([counts, launches, has_payload = instruction.operands.size() > 3](Interpreter& in) {
    in.subgroup().SetGroupCounts(in.active(), in.Gather(counts, in.lanes().front()));
    if (!launches) return;
    if (!has_payload) in.subgroup().WithholdPayload();
    in.StopLanes();
  });
}

void DecodeHitVerdict(Decoder& decoder, HitVerdict verdict) {
  decoder.effects().unbounded = true;
  decoder.Emit([verdict](Interpreter& in) {
    in.subgroup().JudgeHit(in.active(), verdict);
    in.StopLanes();
  });
}

// Each instruction reads another time, so that a result which comes to depend on one is seen to change.
void DecodeClock(Decoder& decoder, const Instruction& instruction) {
  const unsigned width = decoder.ResultType(instruction).bits;
  const Value time = Value::Unknown(Random(instruction.result).Next() >> (64 - width), width);
  decoder.Emit([results = decoder.Result(instruction), time](Interpreter& in) {
    for (const Register result : results) {
      for (const uint32_t lane : in.lanes()) in.at(result, lane) = time;
    }
  });
}

}  // namespace

void EmitWorkgroupBarrier(Decoder& decoder, MemoryClasses classes, uint32_t site) {
  decoder.program().has_workgroup_barrier = true;
  decoder.Emit([classes, site](Interpreter& in) {
    in.subgroup().WorkgroupBarrier(in.active(), classes, site);
    in.Converge();
    in.Pause();
  });
}

bool DecodeStage(Decoder& decoder, const Instruction& instruction) {
  switch (instruction.op) {
    case OpControlBarrier:
      DecodeControlBarrier(decoder, instruction);
      return true;
    case OpMemoryBarrier:
      decoder.Emit([classes = OrderedClasses(decoder, instruction, 0, spv::Scope::Subgroup)](Interpreter& in) {
        in.subgroup().Fence(classes);
      });
      return true;
    case OpDemoteToHelperInvocation:
      DecodeDemote(decoder);
      return true;
    case OpIsHelperInvocationEXT:
      decoder.Emit([result = decoder.Result(instruction, 1)[0]](Interpreter& in) {
        for (const uint32_t lane : in.lanes())
          in.at(result, lane) = Value::Bool(HasLane(in.subgroup().helpers(), lane));
      });
      return true;
    case OpSetMeshOutputsEXT:
    case OpEmitMeshTasksEXT:
      DecodeGroupCounts(decoder, instruction);
      return true;
    case OpIgnoreIntersectionKHR:
    case OpTerminateRayKHR:
      DecodeHitVerdict(decoder, instruction.op == OpTerminateRayKHR ? HitVerdict::kEndsRay : HitVerdict::kIgnored);
      return true;
    case OpReadClockKHR:
      DecodeClock(decoder, instruction);
      return true;
    // No two fragments of a case cover one pixel, so none has to wait.
    case OpBeginInvocationInterlockEXT:
    case OpEndInvocationInterlockEXT:
      return true;
    case OpEmitVertex:
    case OpEmitStreamVertex:
      DecodeEmit(decoder, instruction, &Subgroup::EmitVertex);
      return true;
    case OpEndPrimitive:
    case OpEndStreamPrimitive:
      DecodeEmit(decoder, instruction, &Subgroup::EndPrimitive);
      return true;
    default:
      const std::optional<DerivativeKind> kind = LookUp(kDerivatives, instruction.op);
      if (kind) DecodeDerivative(decoder, instruction, *kind);
      return kind.has_value();
  }
}

}  // namespace shrike::oracle::reference

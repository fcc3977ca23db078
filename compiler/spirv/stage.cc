// The instructions of one stage: derivatives, helper invocations, interlocks, a geometry shader's primitives, the
// counts of a task or a mesh, and the ways to end an invocation. Clocks too.
#include <algorithm>
#include <array>
#include <optional>
#include <vector>

#include "compiler/spirv/families.h"
#include "runtime/base/error.h"

namespace shrike::spirv {
namespace {

using enum spv::Op;
using ir::Op;
using ir::Value;

constexpr uint32_t kMaxStreams = 4;

// Where the choice is ours, a derivative is fine. One along both axes is the sum of their magnitudes.
struct DerivativeRow {
  spv::Op opcode;
  Op first;
  std::optional<Op> second = {};
};

constexpr auto kDerivatives = std::to_array<DerivativeRow>({
    {OpDPdx, Op::kDdxFine},
    {OpDPdy, Op::kDdyFine},
    {OpFwidth, Op::kDdxFine, Op::kDdyFine},
    {OpDPdxFine, Op::kDdxFine},
    {OpDPdyFine, Op::kDdyFine},
    {OpFwidthFine, Op::kDdxFine, Op::kDdyFine},
    {OpDPdxCoarse, Op::kDdxCoarse},
    {OpDPdyCoarse, Op::kDdyCoarse},
    {OpFwidthCoarse, Op::kDdxCoarse, Op::kDdyCoarse},
});

Value Derivative(Context& context, const Instruction& instruction, const DerivativeRow& row) {
  context.RequireStage(Stage::kFragment);
  const Alu& alu = context.alu;
  const Value x = context.Float(instruction[0]);
  const auto along = [&](Op op) { return context.builder.Emit(op, context.shader.shape(x), {x}); };
  return row.second ? alu.Fadd(alu.Fabs(along(row.first)), alu.Fabs(along(*row.second))) : along(row.first);
}

void OnStream(Context& context, Op op, uint32_t stream) {
  context.RequireStage(Stage::kGeometry);
  if (stream >= kMaxStreams) Unsupported("more than the limit of {} streams", kMaxStreams);
  context.builder.Emit(op, ir::kNoResult, {}, {.index = stream});
}

void Act(Context& context, Stage stage, Op op, std::span<const Id> counts = {}) {
  context.RequireStage(stage);
  std::vector<ir::Operand> words;
  for (const Id count : counts) words.emplace_back(context.UnsignedWord(count));
  if (!words.empty()) words = {context.builder.Vec(words)};
  context.builder.Emit(op, ir::kNoResult, words);
}

Value ReadClock(Context& context, const Instruction& instruction) {
  const bool of_subgroup = spv::Scope{context.ConstantWord(instruction[0])} == spv::Scope::Subgroup;
  const Value time =
      context.builder.Emit(Op::kClock, {64, 1}, {}, {.scope = of_subgroup ? ir::Scope::kSubgroup : ir::Scope::kNone});
  return Bitcast(context, time, context.ResultType(instruction).shape);
}

}  // namespace

void TranslateExit(Context& context, const Instruction& terminator) {
  switch (terminator.opcode) {
    case OpKill:
    case OpTerminateInvocation:
      return Act(context, Stage::kFragment, Op::kTerminate);
    case OpIgnoreIntersectionKHR:
      return Act(context, Stage::kAnyHit, Op::kIgnoreHit);
    case OpTerminateRayKHR:
      return Act(context, Stage::kAnyHit, Op::kEndRay);
    case OpEmitMeshTasksEXT:
      return Act(context, Stage::kTask, Op::kLaunchMeshes, std::array{terminator[0], terminator[1], terminator[2]});
    default:
      return;
  }
}

bool TranslateStage(Context& context, const Instruction& instruction) {
  switch (instruction.opcode) {
    case OpDemoteToHelperInvocation:
      Act(context, Stage::kFragment, Op::kDemote);
      return true;
    case OpBeginInvocationInterlockEXT:
      Act(context, Stage::kFragment, Op::kBeginInterlock);
      return true;
    case OpEndInvocationInterlockEXT:
      Act(context, Stage::kFragment, Op::kEndInterlock);
      return true;
    case OpSetMeshOutputsEXT:
      Act(context, Stage::kMesh, Op::kSetMeshSize, std::array{instruction[0], instruction[1]});
      return true;
    case OpReadClockKHR:
      context.Define(instruction, ReadClock(context, instruction));
      return true;
    case OpIsHelperInvocationEXT:
      context.RequireStage(Stage::kFragment);
      context.Define(instruction, context.builder.Emit(Op::kIsHelper, {1, 1}, {}));
      return true;
    case OpEmitVertex:
    case OpEndPrimitive:
      OnStream(context, instruction.opcode == OpEmitVertex ? Op::kEmitVertex : Op::kEndPrimitive, 0);
      return true;
    case OpEmitStreamVertex:
    case OpEndStreamPrimitive:
      OnStream(context, instruction.opcode == OpEmitStreamVertex ? Op::kEmitVertex : Op::kEndPrimitive,
               context.ConstantWord(instruction[0]));
      return true;
    default:
      const auto* row = std::ranges::find(kDerivatives, instruction.opcode, &DerivativeRow::opcode);
      if (row == kDerivatives.end()) return false;
      context.Define(instruction, Derivative(context, instruction, *row));
      return true;
  }
}

}  // namespace shrike::spirv

// The instructions of one stage: derivatives, helper invocations, and a geometry shader's primitives.
#include "compiler/spirv/families.h"
#include "runtime/base/error.h"

namespace shrike::spirv {
namespace {

using enum spv::Op;
using ir::Op;
using ir::Value;

constexpr uint32_t kMaxStreams = 4;

// The opcodes come in threes (x, y, width): those that leave the choice to us, the fine ones, and the coarse ones.
Value Derivative(Context& context, const Instruction& instruction) {
  context.RequireStage({Stage::kFragment});
  const Alu& alu = context.alu;
  const Value x = context.Float(instruction[0]);
  const bool coarse = instruction.opcode >= OpDPdxCoarse;
  const auto along = [&](Op op) { return context.builder.Emit(op, context.shader.shape(x), {x}); };
  const auto along_x = [&] { return along(coarse ? Op::kDdxCoarse : Op::kDdxFine); };
  const auto along_y = [&] { return along(coarse ? Op::kDdyCoarse : Op::kDdyFine); };
  switch ((std::to_underlying(instruction.opcode) - std::to_underlying(OpDPdx)) % 3) {
    case 0:
      return along_x();
    case 1:
      return along_y();
    default:
      return alu.Fadd(alu.Fabs(along_x()), alu.Fabs(along_y()));
  }
}

void OnStream(Context& context, Op op, uint32_t stream) {
  context.RequireStage({Stage::kGeometry});
  if (stream >= kMaxStreams) Unsupported("more than the limit of {} streams", kMaxStreams);
  context.builder.Emit(op, ir::kNoResult, {}, {.index = stream});
}

}  // namespace

bool TranslateStage(Context& context, const Instruction& instruction) {
  switch (instruction.opcode) {
    case OpDemoteToHelperInvocation:
      context.RequireStage({Stage::kFragment});
      context.builder.Emit(Op::kDemote, ir::kNoResult, {});
      return true;
    case OpIsHelperInvocationEXT:
      context.RequireStage({Stage::kFragment});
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
      if (instruction.opcode < OpDPdx || instruction.opcode > OpFwidthCoarse) return false;
      context.Define(instruction, Derivative(context, instruction));
      return true;
  }
}

}  // namespace shrike::spirv

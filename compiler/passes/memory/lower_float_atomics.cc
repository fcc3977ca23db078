// An atomic on floats becomes a loop that computes the new value from a guess at the old one, and stores it with
// compare_exchange. A wrong guess gives the value for the next try. Values are compared as bits, so a NaN ends the loop
// like any other, and each round lets at least one lane through.
#include <array>
#include <ranges>
#include <vector>

#include "compiler/ir/atomics.h"
#include "compiler/ir/builder.h"
#include "compiler/ir/query.h"
#include "compiler/ir/walk.h"
#include "compiler/passes/memory/memory.h"

namespace shrike::passes {
namespace {

using ir::Op;
using ir::Value;

void LowerFloatAtomic(ir::Shader& shader, ir::InstrId atomic) {
  const Op op = shader[atomic].op;
  const ir::Shape shape = shader[atomic].shape;
  ir::Attributes attrs = shader[atomic].attrs;
  const Op arithmetic = *Info(attrs.atomic).arithmetic;
  attrs.atomic = ir::AtomicOp::kCompareExchange;
  std::vector<ir::Operand> operands(shader[atomic].num_srcs);
  for (uint32_t i = 0; i < operands.size(); ++i) operands[i] = shader.operand(atomic, i);
  const uint32_t data = op == Op::kImageAtomic ? uint32_t{ir::kTexData} : op == Op::kAtomic ? 2 : 1;
  const uint32_t comparand = op == Op::kImageAtomic ? uint32_t{ir::kTexComparand} : data + 1;

  ir::Builder builder = ir::Builder::Replacing(shader, atomic);
  const Value first_guess = builder.Int(0, shape.bits);
  const ir::NodeId loop = builder.PushLoop();
  // The guess becomes a phi once the loop's last block is known.
  const Value placeholder = builder.Undef(shape);
  operands[data] = builder.Alu(arithmetic, std::array<ir::Operand, 2>{placeholder, operands[data]});
  shader[operands[data].value].attrs.exact = true;
  operands[comparand] = placeholder;
  const Value old = builder.Emit(op, shape, operands, attrs);

  Value done = builder.Ieq(old, placeholder);
  // A helper's atomics do nothing, and give an undefined value.
  if (shader.info.stage == Stage::kFragment)
    done = builder.Bcsel(builder.Emit(Op::kIsHelper, {1, 1}, {}), builder.Int(1, 1), done);
  builder.PushIf(done);
  builder.Jump(Op::kBreak);

  const Value guess = builder.Phi(FirstBlock(shader, loop), shape);
  shader.AddPhiSrc(guess, shader[loop].previous, first_guess);
  shader.AddPhiSrc(guess, LastBlock(shader, loop), old);
  shader.Replace(placeholder, guess);
  shader.Replace(atomic, old);
}

bool IsOnFloats(const ir::Instr& instr) {
  return instr.info().has(ir::Attribute::kAtomic) && IsFloatAtomic(instr.attrs.atomic);
}

}  // namespace

bool IsAtomicOnFloatsInMemory(const ir::Shader& shader, ir::InstrId instr) {
  return IsOnFloats(shader[instr]) && shader[instr].op != Op::kImageAtomic;
}

bool LowerFloatAtomics(PassContext& context) {
  std::vector<ir::InstrId> atomics = AllInstrs(context.shader);
  const bool images = context.options[0] != 0;
  std::erase_if(atomics, [&](ir::InstrId instr) {
    return !(images ? IsOnFloats(context.shader[instr]) : IsAtomicOnFloatsInMemory(context.shader, instr));
  });
  // Backwards, so that a loop splits only a short block.
  for (const ir::InstrId atomic : std::views::reverse(atomics)) LowerFloatAtomic(context.shader, atomic);
  // Invocations that share a word now take their turns in another order.
  context.log.inexact |= !atomics.empty();
  return !atomics.empty();
}

}  // namespace shrike::passes

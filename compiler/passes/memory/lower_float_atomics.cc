// An atomic on floats becomes a loop that computes the new value from a guess at the old one, and stores it with
// compare_exchange. A wrong guess gives the value for the next try. Values are compared as bits, so a NaN ends the loop
// like any other, and each round lets at least one lane through. An atomic of 16 bits exchanges the whole word that
// holds it.
#include <array>
#include <ranges>
#include <utility>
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

// Makes `place` that of the word which holds its 16 bits. Returns how far up in the word they lie.
Value WidenToWord(ir::Builder& builder, Op op, ir::Operand& place, ir::Attributes& attrs) {
  const Value address = op == Op::kAtomic
                            ? builder.Iadd(place, builder.Int(std::exchange(attrs.base, 0), builder.shape(place).bits))
                            : builder.Emit(Op::kDerefAddress, {64, 1}, {place});
  const Value word = builder.Iand(address, builder.Int(~uint64_t{3}, builder.shape(address).bits));
  if (op == Op::kAtomic) {
    place = word;
  } else {
    const bool is_shared = ir::PointeeOf(builder.shader, place.value).mode == ir::Mode::kShared;
    place = builder.Emit(
        Op::kDerefCast, ir::kPointer, {word},
        {.type = builder.shader.types.Holding({32, 1}), .mode = is_shared ? ir::Mode::kShared : ir::Mode::kGlobal});
  }
  return builder.Imul(builder.Iand(builder.Convert(Op::kU2u, address, 32), builder.Int(2)), builder.Int(8));
}

void LowerFloatAtomic(ir::Shader& shader, ir::InstrId atomic) {
  const Op op = shader[atomic].op;
  const bool is_half = shader[atomic].shape.bits == 16;
  const ir::Shape shape = is_half ? ir::Shape(32, 1) : shader[atomic].shape;
  ir::Attributes attrs = shader[atomic].attrs;
  const std::optional<Op> arithmetic = Info(attrs.atomic).arithmetic;
  attrs.atomic = ir::AtomicOp::kCompareExchange;
  std::vector<ir::Operand> operands(shader[atomic].num_srcs);
  for (uint32_t i = 0; i < operands.size(); ++i) operands[i] = shader.operand(atomic, i);
  const uint32_t data = op == Op::kImageAtomic ? uint32_t{ir::kTexData} : op == Op::kAtomic ? 2 : 1;
  const uint32_t comparand = op == Op::kImageAtomic ? uint32_t{ir::kTexComparand} : data + 1;

  ir::Builder builder = ir::Builder::Replacing(shader, atomic);
  const Value shift = is_half ? WidenToWord(builder, op, operands[0], attrs) : Value{};
  const auto own_part = [&](Value cell) {
    return is_half ? builder.Convert(Op::kU2u, builder.Ushr(cell, shift), 16) : cell;
  };
  const Value first_guess = builder.Int(0, shape.bits);
  const ir::NodeId loop = builder.PushLoop();
  // The guess becomes a phi once the loop's last block is known.
  const Value placeholder = builder.Undef(shape);
  if (arithmetic) {
    operands[data] = builder.Alu(*arithmetic, std::array<ir::Operand, 2>{own_part(placeholder), operands[data]});
    shader[operands[data].value].attrs.exact = true;
  }
  if (is_half) {
    const Value other_half = builder.Iand(placeholder, builder.Ushr(builder.Int(0xffff0000), shift));
    operands[data] = builder.Ior(other_half, builder.Ishl(builder.Convert(Op::kU2u, operands[data], 32), shift));
  }
  operands[comparand] = placeholder;
  const Value old = builder.Emit(op, shape, operands, attrs);
  const Value result = own_part(old);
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
  shader.Replace(atomic, result);
}

bool IsOnFloats(const ir::Instr& instr) {
  return instr.info().has(ir::Attribute::kAtomic) && (IsFloatAtomic(instr.attrs.atomic) || instr.shape.bits == 16);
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

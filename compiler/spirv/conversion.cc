// Conversions between numbers, and bitcasts, which include those between pointers and integers.
#include <optional>
#include <utility>
#include <vector>

#include "compiler/spirv/families.h"
#include "runtime/base/error.h"

namespace shrike::spirv {
namespace {

using ir::Op;
using ir::Operand;
using ir::Value;

// One scalar of `bits` from narrower components.
Value Join(const Alu& alu, Operand parts, uint32_t bits) {
  const uint32_t count = alu.Count(parts);
  if (count == 1) return alu.Convert(Op::kU2u, parts, bits);
  const Value low = Join(alu, alu.Components(parts, 0, count / 2), std::min(bits, 32u));
  const Value high = Join(alu, alu.Components(parts, count / 2, count / 2), std::min(bits, 32u));
  return bits == 64 ? alu.Pack64(low, high) : alu.Ior(low, alu.Ishl(high, alu.Bits(parts) * count / 2));
}

// Appends the components of `bits` each that make up a scalar.
void Split(const Alu& alu, Operand whole, uint32_t bits, std::vector<Operand>& parts) {
  if (alu.Bits(whole) == 64) {
    Split(alu, alu.Unpack64Low(whole), bits, parts);
    Split(alu, alu.Unpack64High(whole), bits, parts);
    return;
  }
  for (uint32_t shift = 0; shift < alu.Bits(whole); shift += bits) {
    parts.emplace_back(alu.Convert(Op::kU2u, shift == 0 ? whole : alu.Ushr(whole, shift), bits));
  }
}

// The ALU that rounds as the result's FPRoundingMode says.
Alu RoundingOf(const Context& context, Id result) {
  const std::optional<uint32_t> mode = context.DecorationsOf(result).Find(spv::Decoration::FPRoundingMode);
  if (!mode) return context.alu;
  if (*mode > std::to_underlying(spv::FPRoundingMode::RTZ)) Reject("Vulkan rounds only to nearest or toward zero");
  return context.alu.Rounding(*mode == std::to_underlying(spv::FPRoundingMode::RTZ)).Exact();
}

Value QuantizeToHalf(const Alu& alu, Value x) {
  const Alu exact = alu.Inner().Exact();
  return exact.Convert(Op::kF2f, exact.Convert(Op::kF2f, exact.ZeroBelow(x, 0x1p-14), 16), alu.Bits(x));
}

// None if the opcode is of another family.
Value Convert(Context& context, const Instruction& instruction) {
  const auto convert = [&](Op op, Value operand) {
    return RoundingOf(context, instruction.result).Convert(op, operand, context.ResultType(instruction).shape.bits);
  };
  switch (instruction.opcode) {
    using enum spv::Op;
    case OpConvertFToU:
      return convert(Op::kF2u, context.Float(instruction[0]));
    case OpConvertFToS:
      return convert(Op::kF2i, context.Float(instruction[0]));
    case OpConvertSToF:
      return convert(Op::kI2f, context.Int(instruction[0]));
    case OpConvertUToF:
      return convert(Op::kU2f, context.Int(instruction[0]));
    case OpFConvert:
      return convert(Op::kF2f, context.Float(instruction[0]));
    case OpSConvert:
      return convert(Op::kI2i, context.Int(instruction[0]));
    case OpUConvert:
    case OpConvertUToPtr:
      return convert(Op::kU2u, context.Int(instruction[0]));
    case OpConvertPtrToU:
      return convert(Op::kU2u, context.ValueOf(context.Get(instruction[0])));
    case OpQuantizeToF16:
      return QuantizeToHalf(context.alu, context.Float(instruction[0]));
    case OpBitcast:
      return Bitcast(context, context.ValueOf(context.Get(instruction[0])), context.ResultType(instruction).shape);
    default:
      return {};
  }
}

}  // namespace

Value Bitcast(Context& context, Value value, ir::Shape shape) {
  const Alu& alu = context.alu;
  const ir::Shape given = context.shader.shape(value);
  if (given.bits == 1 || shape.bits == 1 || given.bits * given.components != shape.bits * shape.components) {
    Reject("{} x {} bits cannot be seen as {} x {}", given.components, given.bits, shape.components, shape.bits);
  }
  if (given == shape) return value;
  std::vector<Operand> components;
  if (given.bits > shape.bits) {
    for (uint32_t i = 0; i < given.components; ++i) Split(alu, alu.Component(value, i), shape.bits, components);
  } else {
    const uint32_t ratio = shape.bits / given.bits;
    for (uint32_t i = 0; i < given.components; i += ratio) {
      components.emplace_back(Join(alu, alu.Components(value, i, ratio), shape.bits));
    }
  }
  return alu.Vec(components);
}

bool TranslateConversion(Context& context, const Instruction& instruction) {
  const Value result = Convert(context, instruction);
  if (result) context.Define(instruction, result);
  return static_cast<bool>(result);
}

}  // namespace shrike::spirv

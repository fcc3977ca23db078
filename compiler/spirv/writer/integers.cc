// SPIR-V leaves division by zero, long shifts and fields past the end undefined, so operands are made harmless first.
// Vulkan adds that remainders take no negative operand, and that bits are counted and fields moved in 32 bits only.
#include "compiler/spirv/writer/integers.h"

#include <array>

#include "compiler/spirv/writer/opcodes.h"

namespace shrike::spirv::writer {
namespace {

using enum ir::Op;
using enum spv::Op;

Term IsZero(Code& code, const Term& value) { return code.Test(OpIEqual, value, Splat(value, 0)); }

Term DivideUnsigned(Code& code, ir::Op op, const Term& a, const Term& b) {
  if (b.Always([](uint64_t divisor) { return divisor != 0; })) return EmitPlainly(code, op, a, {a, b});
  const Term result = EmitPlainly(code, op, a, {a, code.Compute(kUmax, b, 1)});
  return op == kUmod ? result : code.Select(IsZero(code, b), Splat(a, 0), result);
}

// The divisors 0 and -1 are replaced by 1, which leaves no remainder. Their quotient is a * b.
Term DivideSigned(Code& code, ir::Op op, const Term& a, const Term& b) {
  const bool safe = b.Always([&](uint64_t divisor) { return divisor != 0 && divisor != ir::BitMask(b.shape.bits); });
  const Term special = safe ? Term{} : code.Test(OpULessThan, code.Compute(kIadd, b, 1), Splat(b, 2));
  const Term divisor = safe ? b : code.Select(special, Splat(b, 1), b);
  const Term quotient = EmitPlainly(code, kIdiv, a, {a, divisor});
  if (op == kIdiv) return safe ? quotient : code.Select(special, code.Compute(kImul, a, b), quotient);
  const Term remainder = code.Compute(kIsub, a, code.Compute(kImul, quotient, divisor));
  if (op == kIrem) return remainder;
  const Term signs_differ = code.Test(OpSLessThan, code.Compute(kIxor, remainder, b), Splat(b, 0));
  const Term wraps = code.Test(OpLogicalAnd, signs_differ, code.Test(OpINotEqual, remainder, Splat(b, 0)));
  return code.Select(wraps, code.Compute(kIadd, remainder, b), remainder);
}

Term Shift(Code& code, ir::Op op, const Term& value, const Term& count) {
  return EmitPlainly(code, op, value, {value, code.Compute(kIand, count, value.shape.bits - 1)});
}

Term Reverse(Code& code, const Term& value) {
  const uint32_t bits = value.shape.bits;
  const Term word = code.Resize(value, 32);
  const Term reversed = EmitPlainly(code, kBitReverse, word, {word});
  if (bits == 64) return code.Pack(Reverse(code, code.HighHalf(value)), reversed);
  return code.Resize(code.Compute(kUshr, reversed, 32 - bits), bits);
}

// ubfe, ibfe or bfi, whose last two operands are the offset and the width.
Term BitField(Code& code, ir::Op op, std::span<const Term> operands) {
  const Term& value = operands[0];
  const Term size = Splat(operands.back(), value.shape.bits);
  const Term offset = code.Compute(kIand, operands[operands.size() - 2], value.shape.bits - 1);
  const Term room = code.Compute(kIsub, size, offset);
  const Term width = code.Compute(kUmin, operands.back(), room);
  // The instructions take one offset and one width for all components.
  if (value.shape == kWord.shape) {
    return EmitPlainly(code, op, value,
                       op == kBfi ? Operands{value, operands[1], offset, width} : Operands{value, offset, width});
  }
  const Term is_empty = IsZero(code, width);
  const Term rest = code.Compute(kIsub, size, width);
  if (op != kBfi) {
    const Term at_top = Shift(code, kIshl, value, code.Compute(kIsub, room, width));
    return code.Select(is_empty, Splat(value, 0), Shift(code, op == kIbfe ? kIshr : kUshr, at_top, rest));
  }
  const Term mask = code.Compute(kIshl, Shift(code, kUshr, Splat(value, UINT64_MAX), rest), offset);
  const Term changes = code.Compute(kIxor, value, code.Compute(kIshl, operands[1], offset));
  return code.Select(is_empty, value, code.Compute(kIxor, value, code.Compute(kIand, changes, mask)));
}

Term MultiplyHigh(Module& module, Code& code, spv::Op opcode, const Term& a, const Term& b) {
  const Id halves = module.Type(OpTypeStruct, {module.TypeOf(a), module.TypeOf(a)});
  return code.Emit(OpCompositeExtract, a, {code.Make(opcode, halves, {a, b}), 1u});
}

}  // namespace

Term CountBits(Code& code, ir::Op op, const Term& value) {
  if (value.shape.bits < 64) {
    const Term word = code.Resize(value, 32, /*is_signed=*/op == kIfindMsb);
    return EmitPlainly(code, op, word, {word});
  }
  if (op == kIfindMsb) return CountBits(code, kUfindMsb, code.Compute(kIxor, value, code.Compute(kIshr, value, 63)));
  const Term low = CountBits(code, op, code.Resize(value, 32));
  const Term high = CountBits(code, op, code.HighHalf(value));
  if (op == kBitCount) return code.Compute(kIadd, low, high);
  // A half without a bit gives -1, which stays -1 and so loses to any position.
  return code.Compute(op == kFindLsb ? kUmin : kImax, low, code.Compute(kIor, high, 32));
}

Term WriteIntegerOp(Module& module, Code& code, ir::Op op, Form result, std::span<const Term> operands) {
  const Term& a = operands[0];
  switch (op) {
    case kImulHigh:
    case kUmulHigh:
      return MultiplyHigh(module, code, op == kImulHigh ? OpSMulExtended : OpUMulExtended, a, operands[1]);
    case kUdiv:
    case kUmod:
      return DivideUnsigned(code, op, a, operands[1]);
    case kIdiv:
    case kIrem:
    case kImod:
      return DivideSigned(code, op, a, operands[1]);
    case kIshl:
    case kIshr:
    case kUshr:
      return Shift(code, op, a, operands[1]);
    case kBitCount:
    case kFindLsb:
    case kUfindMsb:
    case kIfindMsb:
      return CountBits(code, op, a);
    case kBitReverse:
      return Reverse(code, a);
    case kUbfe:
    case kIbfe:
    case kBfi:
      return BitField(code, op, operands);
    case kI2i:
    case kU2u:
    case kUnpack64Low:
      return code.Resize(a, result.shape.bits, /*is_signed=*/op == kI2i);
    case kUnpack64High:
      return code.HighHalf(a);
    case kPack64:
      return code.Pack(a, operands[1]);
    case kB2i:
      return code.Select(a, Splat(result, 1), Splat(result, 0));
    default:
      return EmitPlainly(code, op, result, Operands(operands.begin(), operands.end()));
  }
}

}  // namespace shrike::spirv::writer

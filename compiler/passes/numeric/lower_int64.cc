// Rewrites 64-bit integer ops on the two halves of their operands. The harder ones are written with simpler 64-bit ops,
// which are then lowered in their turn. What is left at 64 bits only moves: mov, vec, bcsel, pack64 and unpack64.
//
// A function call has at most one argument that builds instructions, so that their order is the same in every build.
#include "compiler/passes/numeric/numeric.h"
#include "runtime/base/error.h"

namespace shrike::passes {
namespace {

using ir::Builder;
using ir::Op;
using ir::Operand;
using ir::Value;

struct Halves {
  Value low;
  Value high;
};

Halves Unpack(Builder& b, Operand whole) { return {b.Unpack64Low(whole), b.Unpack64High(whole)}; }
Value Pack(Builder& b, Halves halves) { return b.Pack64(halves.low, halves.high); }
Value Apply(Builder& b, Op op, Operand x, Operand y) { return b.Alu(op, std::array{x, y}); }
Value IsNegative(Builder& b, Operand whole) {
  const Value high = b.Unpack64High(whole);
  return b.Ilt(high, b.Int(0));
}

Value Less(Builder& b, Op high_less, Halves x, Halves y) {
  const Value low_decides = b.Ieq(x.high, y.high);
  const Value by_low = b.Ult(x.low, y.low);
  return b.Bcsel(low_decides, by_low, Apply(b, high_less, x.high, y.high));
}

Value Multiply(Builder& b, Halves x, Halves y) {
  Value high = b.UmulHigh(x.low, y.low);
  high = b.Iadd(high, b.Imul(x.low, y.high));
  high = b.Iadd(high, b.Imul(x.high, y.low));
  return b.Pack64(b.Imul(x.low, y.low), high);
}

Value MultiplyHigh(Builder& b, Halves x, Halves y) {
  const Value zero = b.Int(0);
  // p * q + addend, which cannot overflow.
  const auto multiply_add = [&](Value p, Value q, Value addend) {
    const Value product = Pack(b, {b.Imul(p, q), b.UmulHigh(p, q)});
    return b.Iadd(product, b.Pack64(addend, zero));
  };
  const Halves first = Unpack(b, multiply_add(x.high, y.low, b.UmulHigh(x.low, y.low)));
  const Value carry = b.Unpack64High(multiply_add(x.low, y.high, first.low));
  const Value top = multiply_add(x.high, y.high, first.high);
  return b.Iadd(top, b.Pack64(carry, zero));
}

// Ops on two 64-bit operands that work on the halves.
Value ExpandBinary(Builder& b, Op op, Halves x, Halves y) {
  switch (op) {
    case Op::kIadd: {
      const Value low = b.Iadd(x.low, y.low);
      const Value carry = b.Convert(Op::kB2i, b.Ult(low, x.low), 32);
      return b.Pack64(low, b.Iadd(b.Iadd(x.high, y.high), carry));
    }
    case Op::kIsub: {
      const Value borrow = b.Convert(Op::kB2i, b.Ult(x.low, y.low), 32);
      return Pack(b, {b.Isub(x.low, y.low), b.Isub(b.Isub(x.high, y.high), borrow)});
    }
    case Op::kImul:
      return Multiply(b, x, y);
    case Op::kUmulHigh:
      return MultiplyHigh(b, x, y);
    case Op::kIand:
    case Op::kIor:
    case Op::kIxor:
      return Pack(b, {Apply(b, op, x.low, y.low), Apply(b, op, x.high, y.high)});
    case Op::kIeq:
    case Op::kIne: {
      const Value low = Apply(b, op, x.low, y.low);
      return Apply(b, op == Op::kIeq ? Op::kIand : Op::kIor, low, Apply(b, op, x.high, y.high));
    }
    case Op::kIlt:
    case Op::kUlt:
      return Less(b, op, x, y);
    case Op::kIge:
    case Op::kUge:
      return b.Inot(Less(b, op == Op::kIge ? Op::kIlt : Op::kUlt, x, y));
    default:
      SHRIKE_FAIL("no 64-bit lowering for {}", Info(op).name);
  }
}

// The 32-bit shifts take the count modulo 32; its next bit says whether the halves then move over.
Value Shift(Builder& b, Op op, Halves x, Operand count) {
  const bool left = op == Op::kIshl;
  const Value giver = left ? x.low : x.high;
  const Value taker = left ? x.high : x.low;
  const Op backward = left ? Op::kUshr : Op::kIshl;
  // By 32 - count in two steps, which gives 0 for a count of 0.
  const Value by_one = Apply(b, backward, giver, b.Int(1));
  const Value crossing = Apply(b, backward, by_one, b.Inot(count));
  const Value given = Apply(b, op, giver, count);
  const Value taken = b.Ior(Apply(b, left ? Op::kIshl : Op::kUshr, taker, count), crossing);

  const Value zero = b.Int(0);
  const Value fill = op == Op::kIshr ? b.Ishr(giver, b.Int(31)) : zero;
  const Value far = b.Ine(b.Iand(count, b.Int(32)), zero);
  const Value new_giver = b.Bcsel(far, fill, given);
  const Value new_taker = b.Bcsel(far, given, taken);
  return left ? b.Pack64(new_giver, new_taker) : b.Pack64(new_taker, new_giver);
}

// Ones in the lowest `count` bits, or in all.
Value LowBits(Builder& b, Operand count) {
  const Value ones = b.Int(UINT64_MAX, 64);
  const Value some = b.Inot(b.Ishl(ones, count));
  return b.Bcsel(b.Ult(count, b.Int(64)), some, ones);
}

Value ExtractSigned(Builder& b, Operand x, Operand offset, Operand count) {
  const Value mask = LowBits(b, count);
  const Value sign = b.Ixor(mask, b.Ushr(mask, b.Int(1)));
  return b.Isub(b.Ixor(b.Iand(b.Ishr(x, offset), mask), sign), sign);
}

// The position of a bit in the whole, from its positions in the halves. An or leaves -1 as it is.
Value FindBit(Builder& b, Op find, Op prefer, Halves x) {
  const Value in_low = b.Alu(find, std::array{Operand(x.low)});
  const Value in_high = b.Alu(find, std::array{Operand(x.high)});
  return Apply(b, prefer, in_low, b.Ior(in_high, b.Int(32)));
}

Value ToFloat(Builder& b, Op op, Operand x, uint32_t bits) {
  const bool is_signed = op == Op::kI2f || op == Op::kI2fRtz;
  const bool toward_zero = op == Op::kI2fRtz || op == Op::kU2fRtz;
  if (bits == 64) {
    // Each half converts exactly, so only the sum rounds.
    const Halves halves = Unpack(b, x);
    const std::array<Operand, 3> terms = {b.Convert(is_signed ? Op::kI2f : Op::kU2f, halves.high, 64),
                                          b.Float(0x1p32, 64), b.Convert(Op::kU2f, halves.low, 64)};
    return b.Alu(toward_zero ? Op::kFfmaRtz : Op::kFfma, terms);
  }
  // The top 32 bits of the magnitude round as the whole does, if the last says whether any below it is set.
  const Operand magnitude = is_signed ? b.Iabs(x) : x;
  const Value excess_msb = b.UfindMsb(b.Unpack64High(magnitude));
  const Value excess = b.Iadd(excess_msb, b.Int(1));
  const Value top = b.Ushr(magnitude, excess);
  const Value sticky = b.Convert(Op::kB2i, b.Ine(b.Ishl(top, excess), magnitude), 32);
  const Value rounded = b.Convert(toward_zero ? Op::kU2fRtz : Op::kU2f, b.Ior(b.Unpack64Low(top), sticky), 32);
  Value single = b.Ldexp(rounded, excess);
  if (is_signed) {
    const Value negative = IsNegative(b, x);
    single = b.Bcsel(negative, b.Fneg(single), single);
  }
  // What a half can hold was not rounded so far.
  return b.Convert(toward_zero ? Op::kF2fRtz : Op::kF2f, single, bits);
}

// Out of range, both 32-bit conversions saturate the same way.
Value ToUnsigned(Builder& b, Operand x) {
  const Value wide = b.Convert(Op::kF2f, x, 64);
  const Value high = b.Convert(Op::kF2u, b.Fmul(wide, b.Float(0x1p-32, 64)), 32);
  const Value high_part = b.Convert(Op::kU2f, high, 64);
  return b.Pack64(b.Convert(Op::kF2u, b.Ffma(high_part, b.Float(-0x1p32, 64), wide), 32), high);
}

Value ToSigned(Builder& b, Operand x) {
  const Value negative = b.Flt(x, b.FloatLike(x, 0));
  const Value magnitude = ToUnsigned(b, b.Fabs(x));
  const Value largest = b.Int(INT64_MAX, 64);
  const Value limit = b.Bcsel(negative, b.Int(uint64_t{1} << 63, 64), largest);
  const Value clamped = b.Umin(magnitude, limit);
  return b.Bcsel(negative, b.Ineg(clamped), clamped);
}

Value ExpandWideConversion(Builder& b, Op op, Operand x, uint32_t bits) {
  if (Info(op).result.is_float()) return ToFloat(b, op, x, bits);
  if (op == Op::kF2u) return ToUnsigned(b, x);
  if (op == Op::kF2i) return ToSigned(b, x);
  if (b.shape(x).bits == 64) return bits == 64 ? b.Mov(x) : b.Convert(op, b.Unpack64Low(x), bits);
  const Value low = b.Convert(op, x, 32);
  return b.Pack64(low, op == Op::kI2i ? b.Ishr(low, b.Int(31)) : b.Int(0));
}

Value ExpandWide(Builder& b, ir::InstrId instr) {
  const Op op = b.shader[instr].op;
  const auto operand = [&](uint32_t position) { return OperandOf(b.shader, instr, position); };
  const Operand x = operand(0);
  if (Info(op).result.resized) return ExpandWideConversion(b, op, x, b.shader.shape(instr).bits);
  switch (op) {
    case Op::kIneg:
      return b.Isub(b.Int(0, 64), x);
    case Op::kInot:
      return b.Ixor(x, b.Int(UINT64_MAX, 64));
    case Op::kIabs: {
      const Value negative = IsNegative(b, x);
      return b.Bcsel(negative, b.Ineg(x), x);
    }
    case Op::kImin:
    case Op::kUmin:
      return b.Bcsel(Apply(b, op == Op::kImin ? Op::kIlt : Op::kUlt, x, operand(1)), x, operand(1));
    case Op::kImax:
    case Op::kUmax:
      return b.Bcsel(Apply(b, op == Op::kImax ? Op::kIlt : Op::kUlt, x, operand(1)), operand(1), x);
    case Op::kImulHigh: {
      // A negative operand was read as 2^64 too large.
      Value high = b.UmulHigh(x, operand(1));
      for (uint32_t i = 0; i < 2; ++i) {
        const Value negative = IsNegative(b, operand(i));
        high = b.Bcsel(negative, b.Isub(high, operand(1 - i)), high);
      }
      return high;
    }
    case Op::kIshl:
    case Op::kIshr:
    case Op::kUshr:
      return Shift(b, op, Unpack(b, x), operand(1));
    case Op::kBitCount: {
      const Halves halves = Unpack(b, x);
      const Value in_low = b.BitCount(halves.low);
      return b.Iadd(in_low, b.BitCount(halves.high));
    }
    case Op::kBitReverse: {
      const Halves halves = Unpack(b, x);
      return Pack(b, {b.BitReverse(halves.high), b.BitReverse(halves.low)});
    }
    case Op::kFindLsb:
      return FindBit(b, op, Op::kUmin, Unpack(b, x));
    case Op::kUfindMsb:
      return FindBit(b, op, Op::kImax, Unpack(b, x));
    case Op::kIfindMsb: {
      const Value negative = IsNegative(b, x);
      return b.UfindMsb(b.Bcsel(negative, b.Inot(x), x));
    }
    case Op::kUbfe: {
      const Value mask = LowBits(b, operand(2));
      return b.Iand(b.Ushr(x, operand(1)), mask);
    }
    case Op::kIbfe:
      return ExtractSigned(b, x, operand(1), operand(2));
    case Op::kBfi: {
      const Value mask = b.Ishl(LowBits(b, operand(3)), operand(2));
      return b.Ixor(x, b.Iand(b.Ixor(x, b.Ishl(operand(1), operand(2))), mask));
    }
    default: {
      const Halves first = Unpack(b, x);
      return ExpandBinary(b, op, first, Unpack(b, operand(1)));
    }
  }
}

}  // namespace

bool IsInt64Arithmetic(const ir::Shader& shader, ir::InstrId instr) {
  const ir::Instr& alu = shader[instr];
  const Op op = alu.op;
  const bool only_moves =
      IsMove(op) || op == Op::kBcsel || op == Op::kPack64 || op == Op::kUnpack64Low || op == Op::kUnpack64High;
  if (alu.kind() != ir::OpKind::kAlu || only_moves) return false;
  return (!alu.info().result.is_float() && alu.shape.bits == 64) ||
         (!alu.info().srcs[0].is_float() && shader.shape(shader.operand(instr, 0)).bits == 64);
}

bool LowerInt64(PassContext& context) { return ExpandAll(context.shader, IsInt64Arithmetic, ExpandWide); }

}  // namespace shrike::passes

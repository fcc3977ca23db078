// Division by a reciprocal that Newton's method finds in integers (Rodeheffer, "Software Integer Division", 2008).
// The usual first guess from a float reciprocal is shorter, but would make an exact result depend on an approximate op.
//
// For N bits, z approaches 2^N / d from below. It starts within a factor of two, and each step squares the relative
// error and loses less than 1 to rounding. After log2(N) steps z is less than 2 short, and so the quotient at most 2.
#include <bit>

#include "compiler/passes/numeric/numeric.h"

namespace shrike::passes {
namespace {

using ir::Builder;
using ir::Op;
using ir::Operand;
using ir::Value;

Value Reciprocal(Builder& b, Operand divisor) {
  const uint32_t bits = b.shape(divisor).bits;
  const Value msb = b.UfindMsb(divisor);
  const Value leading_zeros = b.Isub(b.Int(bits - 1), msb);
  Value z = b.Ishl(b.Int(1, bits), leading_zeros);
  const Value negated = b.Ineg(divisor);
  for (int step = 0; step < std::countr_zero(bits); ++step) z = b.Iadd(z, b.UmulHigh(z, b.Imul(negated, z)));
  return z;
}

// The result for a divisor of 0 is arbitrary.
Value DivideUnsigned(Builder& b, Operand dividend, Operand divisor, bool wants_quotient) {
  Value quotient = b.UmulHigh(dividend, Reciprocal(b, divisor));
  Value remainder = b.Isub(dividend, b.Imul(quotient, divisor));
  for (int correction = 0; correction < 2; ++correction) {
    const Value is_short = b.Uge(remainder, divisor);
    if (wants_quotient) quotient = b.Iadd(quotient, b.Convert(Op::kB2i, is_short, b.shape(divisor).bits));
    if (!wants_quotient || correction == 0) remainder = b.Bcsel(is_short, b.Isub(remainder, divisor), remainder);
  }
  return wants_quotient ? quotient : remainder;
}

Value DivideSigned(Builder& b, Op op, Operand dividend, Operand divisor, Value zero) {
  const Value dividend_size = b.Iabs(dividend);
  const Value size = DivideUnsigned(b, dividend_size, b.Iabs(divisor), op == Op::kIdiv);
  const Value negative = b.Ilt(op == Op::kIdiv ? b.Ixor(dividend, divisor) : dividend, zero);
  const Value truncated = b.Bcsel(negative, b.Ineg(size), size);
  if (op != Op::kImod) return truncated;
  const Value signs_differ = b.Ilt(b.Ixor(dividend, divisor), zero);
  const Value adjust = b.Iand(signs_differ, b.Ine(size, zero));
  return b.Bcsel(adjust, b.Iadd(truncated, divisor), truncated);
}

Value ExpandDivision(Builder& b, ir::InstrId instr) {
  const Op op = b.shader[instr].op;
  const Operand dividend = OperandOf(b.shader, instr, 0);
  const Operand divisor = OperandOf(b.shader, instr, 1);
  const Value zero = b.IntLike(divisor, 0);
  const Value result = op == Op::kUdiv || op == Op::kUmod ? DivideUnsigned(b, dividend, divisor, op == Op::kUdiv)
                                                          : DivideSigned(b, op, dividend, divisor, zero);
  return b.Bcsel(b.Ieq(divisor, zero), zero, result);
}

}  // namespace

bool IsDivision(const ir::Shader& shader, ir::InstrId instr) {
  const Op op = shader[instr].op;
  return op == Op::kUdiv || op == Op::kUmod || op == Op::kIdiv || op == Op::kIrem || op == Op::kImod;
}

bool LowerIdiv(PassContext& context) { return ExpandAll(context.shader, IsDivision, ExpandDivision); }

}  // namespace shrike::passes

// Does 8- and 16-bit integer arithmetic in 32 bits. What is left at those widths only moves or resizes, or is float
// arithmetic. Conversions are split so that a narrow integer meets only other integers, and a half only a single.
#include <algorithm>
#include <array>

#include "compiler/passes/numeric/numeric.h"

namespace shrike::passes {
namespace {

using ir::Builder;
using ir::Op;
using ir::Operand;
using ir::Value;

constexpr bool IsNarrow(uint32_t bits) { return bits == 8 || bits == 16; }

bool ReadsSigned(Op op) {
  constexpr std::array kSigned = {Op::kImulHigh, Op::kIabs, Op::kIdiv,   Op::kIrem,    Op::kImod,
                                  Op::kImin,     Op::kImax, Op::kIshr,   Op::kIbfe,    Op::kIlt,
                                  Op::kIge,      Op::kI2f,  Op::kI2fRtz, Op::kIfindMsb};
  return std::ranges::count(kSigned, op) != 0;
}

// Whether the source is a bit position, which is taken modulo the width.
bool IsPosition(Op op, uint32_t position) {
  if (op == Op::kBfi) return position == 2;
  return position == 1 && (op == Op::kIshl || op == Op::kIshr || op == Op::kUshr || op == Op::kUbfe || op == Op::kIbfe);
}

Value Widen(Builder& b, Op op, Operand narrow) { return b.Convert(ReadsSigned(op) ? Op::kI2i : Op::kU2u, narrow, 32); }

Value ExpandArithmetic(Builder& b, ir::InstrId instr) {
  const ir::OpInfo& info = b.shader[instr].info();
  const uint32_t bits = b.shape(OperandOf(b.shader, instr, 0)).bits;
  std::array<Operand, 4> operands;
  for (uint32_t i = 0; i < info.num_srcs; ++i) {
    operands[i] = OperandOf(b.shader, instr, i);
    if (info.srcs[i].has_shared_size()) operands[i] = Widen(b, info.op, operands[i]);
    if (IsPosition(info.op, i)) operands[i] = b.Iand(operands[i], b.Int(bits - 1));
  }
  const bool high_half = info.op == Op::kImulHigh || info.op == Op::kUmulHigh;
  Value wide = b.Alu(high_half ? Op::kImul : info.op, std::span(operands).first(info.num_srcs));
  if (high_half) wide = b.Ushr(wide, b.Int(bits));
  if (info.op == Op::kBitReverse) wide = b.Ushr(wide, b.Int(32 - bits));
  return info.result.has_shared_size() ? b.Convert(Op::kU2u, wide, bits) : wide;
}

// Rounds to odd, after which rounding to a half gives what rounding once would.
Value ToOddSingle(Builder& b, Operand wide) {
  const Value truncated = b.Convert(Op::kF2fRtz, wide, 32);
  const Value inexact = b.Fneu(b.Convert(Op::kF2f, truncated, 64), wide);
  return b.Ior(truncated, b.Convert(Op::kB2i, inexact, 32));
}

Value ToNarrowInteger(Builder& b, Op op, Operand x, uint32_t bits) {
  Value wide = b.Convert(op, x, 32);
  if (op == Op::kF2u) {
    wide = b.Umin(wide, b.Int(ir::BitMask(bits)));
  } else {
    wide = b.Imin(wide, b.Int(ir::BitMask(bits - 1)));
    wide = b.Imax(wide, b.Int(~ir::BitMask(bits - 1)));
  }
  return b.Convert(Op::kU2u, wide, bits);
}

Value ExpandConversion(Builder& b, Op op, Operand x, uint32_t bits) {
  const ir::OpInfo& info = Info(op);
  const uint32_t source_bits = b.shape(x).bits;
  if (IsNarrow(source_bits)) {
    return b.Convert(op, info.srcs[0].is_float() ? b.Convert(Op::kF2f, x, 32) : Widen(b, op, x), bits);
  }
  if (!info.result.is_float()) return ToNarrowInteger(b, op, x, bits);
  if (op == Op::kF2f) return b.Convert(op, ToOddSingle(b, x), bits);
  // Truncating twice is harmless, and an integer that a single must round is far too large for a half.
  const bool toward_zero = op != Op::kI2f && op != Op::kU2f;
  return b.Convert(toward_zero ? Op::kF2fRtz : Op::kF2f, b.Convert(op, x, 32), bits);
}

Value Expand(Builder& b, ir::InstrId instr) {
  const Op op = b.shader[instr].op;
  if (!Info(op).result.resized) return ExpandArithmetic(b, instr);
  return ExpandConversion(b, op, OperandOf(b.shader, instr, 0), b.shader.shape(instr).bits);
}

}  // namespace

bool IsNarrowArithmetic(const ir::Shader& shader, ir::InstrId instr) {
  const ir::Instr& alu = shader[instr];
  const Op op = alu.op;
  if (alu.kind() != ir::OpKind::kAlu || IsMove(op)) return false;
  const ir::OpInfo& info = alu.info();
  const uint32_t source_bits = shader.shape(shader.operand(instr, 0)).bits;
  if (!info.result.resized) return IsNarrow(source_bits) && !info.srcs[0].is_float();
  if (op == Op::kF2f || op == Op::kF2fRtz) return source_bits + alu.shape.bits == 16 + 64;
  const bool between_kinds = info.result.is_float() != info.srcs[0].is_float() && op != Op::kB2f;
  return between_kinds && (IsNarrow(source_bits) || IsNarrow(alu.shape.bits));
}

bool LowerBitSize(PassContext& context) { return ExpandAll(context.shader, IsNarrowArithmetic, Expand); }

}  // namespace shrike::passes

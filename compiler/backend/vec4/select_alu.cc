// Arithmetic. Most ops are one instruction with the same sources. A 16-bit value lies in the low half of its channel,
// under bits that nothing reads.
#include <algorithm>
#include <bit>

#include "compiler/backend/vec4/selector.h"

namespace shrike::vec4 {
namespace {

using ir::Op;

struct AluRow {
  Op op;
  Opcode opcode;
};

constexpr auto kAluRows = [] {
  using enum Opcode;
  return std::to_array<AluRow>({
      {Op::kBcsel, kSel},
      {Op::kIadd, kIadd},
      {Op::kImul, kImul},
      {Op::kImulHigh, kImulh},
      {Op::kUmulHigh, kUmulh},
      {Op::kImin, kImin},
      {Op::kImax, kImax},
      {Op::kUmin, kUmin},
      {Op::kUmax, kUmax},
      {Op::kIand, kAnd},
      {Op::kIor, kOr},
      {Op::kIxor, kXor},
      {Op::kIshl, kShl},
      {Op::kIshr, kSar},
      {Op::kUshr, kShr},
      {Op::kBitCount, kCount},
      {Op::kBitReverse, kReverse},
      {Op::kFindLsb, kLsb},
      {Op::kUfindMsb, kUmsb},
      {Op::kIfindMsb, kImsb},
      {Op::kUbfe, kUbfe},
      {Op::kIbfe, kIbfe},
      {Op::kBfi, kBfi},
      {Op::kIeq, kIeq},
      {Op::kIne, kIne},
      {Op::kIlt, kIlt},
      {Op::kIge, kIge},
      {Op::kUlt, kUlt},
      {Op::kUge, kUge},
      {Op::kFeq, kFeq},
      {Op::kFneu, kFne},
      {Op::kFlt, kFlt},
      {Op::kFge, kFge},
      {Op::kFadd, kFadd},
      {Op::kFmul, kFmul},
      {Op::kFfma, kFma},
      {Op::kFfmaRtz, kFmaz},
      {Op::kFmin, kFmin},
      {Op::kFmax, kFmax},
      {Op::kFfloor, kFloor},
      {Op::kFceil, kCeil},
      {Op::kFtrunc, kTrunc},
      {Op::kFroundEven, kRound},
      {Op::kFfract, kFract},
      {Op::kLdexp, kScale},
      {Op::kFrexpSig, kMant},
      {Op::kFrexpExp, kExpo},
      {Op::kFrcp, kRcp},
      {Op::kFsqrt, kSqrt},
      {Op::kFrsq, kRsq},
      {Op::kFexp2, kExp2},
      {Op::kFlog2, kLog2},
      {Op::kFsin, kSin},
      {Op::kFcos, kCos},
      {Op::kI2f, kI2f},
      {Op::kU2f, kU2f},
      {Op::kI2fRtz, kI2fz},
      {Op::kU2fRtz, kU2fz},
      {Op::kF2i, kF2i},
      {Op::kF2u, kF2u},
  });
}();

Source FloatLiteral(float value) { return Literal(std::bit_cast<uint32_t>(value)); }

// The operand that stands for a mov, a negation or an absolute value. The machine negates last.
Source Modified(Op op, Source source) {
  if (op == Op::kFneg || op == Op::kIneg) source.negate = !source.negate;
  if (op == Op::kFabs || op == Op::kIabs) {
    source.absolute = true;
    source.negate = false;
  }
  return source;
}

// Emits all of an op's instructions but the last, and returns that.
Instruction Expand(Selector& selector, ir::InstrId id, Destination dst, const std::array<Source, 4>& srcs) {
  using enum Opcode;
  const ir::Instr& instr = selector.shader[id];
  const uint32_t from_bits = selector.shader.shape(selector.shader.operand(id, 0)).bits;
  const Source& a = srcs[0];
  const Source& b = srcs[1];
  switch (instr.op) {
    case Op::kMov:
      if (instr.shape.bits == 1) return {kIbfe, dst, {a, Literal(0), Literal(1)}};
      return {kMov, dst, {a}};
    case Op::kFneg:
    case Op::kFabs:
      return {kMov, dst, {Modified(instr.op, a)}};
    case Op::kIneg:
    case Op::kIabs:
      return {kIadd, dst, {Modified(instr.op, a), Literal(0)}};
    case Op::kFsat:
      return {kMov, {dst.index, dst.mask, /*saturate=*/true}, {a}};
    case Op::kInot:
      return {kXor, dst, {a, Literal(~0U)}};
    case Op::kB2i:
      return {kAnd, dst, {a, Literal(1)}};
    case Op::kB2f:
      return {kSel, dst, {a, FloatLiteral(1), FloatLiteral(0)}};
    case Op::kFdiv:
      return {kFmul, dst, {a, selector.Temporary(kRcp, dst.mask, {b})}};
    case Op::kFaddRtz:
      return {kFmaz, dst, {a, FloatLiteral(1), b}};
    case Op::kFmulRtz:
      return {kFmaz, dst, {a, b, FloatLiteral(-0.0F)}};
    case Op::kI2i:
    case Op::kU2u:
      return {instr.op == Op::kI2i ? kIbfe : kUbfe, dst, {a, Literal(0), Literal(from_bits)}};
    case Op::kF2f:
    case Op::kF2fRtz:
      if (from_bits == instr.shape.bits) return {kMov, dst, {a}};
      return {from_bits == 16 ? kH2f : instr.op == Op::kF2f ? kF2h : kF2hz, dst, {a}};
    default:
      break;
  }
  const auto* row = std::ranges::find(kAluRows, instr.op, &AluRow::op);
  if (row == kAluRows.end()) RejectUnlowered(instr);
  return {row->opcode, dst, srcs};
}

}  // namespace

void SelectAlu(Selector& selector, ir::InstrId id) {
  const ir::Instr& instr = selector.shader[id];
  if (IsVec(instr.op)) RejectUnlowered(instr);
  std::array<Source, 4> srcs;
  for (uint32_t i = 0; i < instr.num_srcs; ++i) srcs[i] = selector.Read(id, i);
  if (selector.folding.into_sources(id)) {
    selector.places[id] = Modified(instr.op, srcs[0]);
  } else {
    selector.Emit(Expand(selector, id, selector.Define(id), srcs));
  }
}

}  // namespace shrike::vec4

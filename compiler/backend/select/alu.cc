// ALU ops, a component at a time. Integer arithmetic has 32 bits by now; floats have any width. Integers whose
// sources are all scalar stay on the scalar unit. A comparison always gives a lane mask, which takes one instruction;
// CombineInstructions makes it scalar where a branch or a scalar select wants it in scc.
#include <algorithm>
#include <array>
#include <bit>
#include <numbers>
#include <optional>

#include "compiler/backend/select/selector.h"
#include "compiler/ir/float_bits.h"
#include "compiler/ir/query.h"
#include "compiler/ir/rounding.h"

namespace shrike::backend {
namespace {

using enum isa::Opcode;
using ir::Op;

struct IntegerRow {
  Op op;
  Opcode opcode;
  // The instruction takes the sources in the other order.
  bool reversed = false;
};

constexpr auto kIntegerRows = std::to_array<IntegerRow>({
    {Op::kIadd, kVAddNcU32},         {Op::kIsub, kVSubNcU32},
    {Op::kImulHigh, kVMulHiI32},     {Op::kUmulHigh, kVMulHiU32},
    {Op::kImin, kVMinI32},           {Op::kImax, kVMaxI32},
    {Op::kUmin, kVMinU32},           {Op::kUmax, kVMaxU32},
    {Op::kIand, kVAndB32},           {Op::kIor, kVOrB32},
    {Op::kIxor, kVXorB32},           {Op::kInot, kVNotB32},
    {Op::kBitReverse, kVBfrevB32},   {Op::kFindLsb, kVFfblB32},
    {Op::kIshl, kVLshlrevB32, true}, {Op::kIshr, kVAshrrevI32, true},
    {Op::kUshr, kVLshrrevB32, true}, {Op::kIeq, kVCmpEqU32},
    {Op::kIne, kVCmpNeU32},          {Op::kIlt, kVCmpLtI32},
    {Op::kIge, kVCmpGeI32},          {Op::kUlt, kVCmpLtU32},
    {Op::kUge, kVCmpGeU32},
});

constexpr auto kBooleanRows = std::to_array<IntegerRow>({
    {Op::kIand, kSAndB32},
    {Op::kIor, kSOrB32},
    {Op::kIxor, kSXorB32},
    {Op::kInot, kSNotB32},
    {Op::kIeq, kSXnorB32},
    {Op::kIne, kSXorB32},
});

constexpr FloatOpcodes kFloatAdd = {kVAddF16, kVAddF32, kVAddF64};
constexpr FloatOpcodes kFloatMul = {kVMulF16, kVMulF32, kVMulF64};
constexpr FloatOpcodes kFloatRcp = {kVRcpF16, kVRcpF32, kVRcpF64};

struct FloatRow {
  Op op;
  FloatOpcodes opcodes;
};

constexpr auto kFloatRows = std::to_array<FloatRow>({
    {Op::kFadd, kFloatAdd},
    {Op::kFmul, kFloatMul},
    {Op::kFfma, kFloatFma},
    {Op::kFrcp, kFloatRcp},
    {Op::kFmin, {kVMinF16, kVMinF32, kVMinF64}},
    {Op::kFmax, {kVMaxF16, kVMaxF32, kVMaxF64}},
    {Op::kFfloor, {kVFloorF16, kVFloorF32, kVFloorF64}},
    {Op::kFceil, {kVCeilF16, kVCeilF32, kVCeilF64}},
    {Op::kFtrunc, {kVTruncF16, kVTruncF32, kVTruncF64}},
    {Op::kFroundEven, {kVRndneF16, kVRndneF32, kVRndneF64}},
    {Op::kFfract, {kVFractF16, kVFractF32, kVFractF64}},
    {Op::kFrexpSig, {kVFrexpMantF16, kVFrexpMantF32, kVFrexpMantF64}},
    {Op::kFsqrt, {kVSqrtF16, kVSqrtF32, kVSqrtF64}},
    {Op::kFrsq, {kVRsqF16, kVRsqF32, kVRsqF64}},
    {Op::kFexp2, {kVExpF16, kVExpF32, {}}},
    {Op::kFlog2, {kVLogF16, kVLogF32, {}}},
    {Op::kFeq, {kVCmpEqF16, kVCmpEqF32, kVCmpEqF64}},
    {Op::kFneu, {kVCmpNeqF16, kVCmpNeqF32, kVCmpNeqF64}},
    {Op::kFlt, {kVCmpLtF16, kVCmpLtF32, kVCmpLtF64}},
    {Op::kFge, {kVCmpGeF16, kVCmpGeF32, kVCmpGeF64}},
});

struct ConversionRow {
  Op op;
  uint32_t result_bits;
  uint32_t source_bits;
  Opcode opcode;
};

constexpr auto kConversionRows = std::to_array<ConversionRow>({
    {Op::kI2f, 32, 32, kVCvtF32I32},
    {Op::kU2f, 32, 32, kVCvtF32U32},
    {Op::kI2f, 64, 32, kVCvtF64I32},
    {Op::kU2f, 64, 32, kVCvtF64U32},
    {Op::kF2i, 32, 32, kVCvtI32F32},
    {Op::kF2u, 32, 32, kVCvtU32F32},
    {Op::kF2i, 32, 64, kVCvtI32F64},
    {Op::kF2u, 32, 64, kVCvtU32F64},
    {Op::kF2f, 16, 32, kVCvtF16F32},
    {Op::kF2f, 32, 16, kVCvtF32F16},
    {Op::kF2f, 32, 64, kVCvtF32F64},
    {Op::kF2f, 64, 32, kVCvtF64F32},
});

class AluComponent {
 public:
  AluComponent(Selector& selector, ir::InstrId instr, uint32_t component)
      : selector_(selector), out_(selector.out), instr_(instr), result_bits_(selector.shader.shape(instr).bits) {
    const ir::Shader& shader = selector.shader;
    const bool is_vec = IsVec(shader[instr].op);
    for (uint32_t i = 0; i < (is_vec ? 1 : shader[instr].num_srcs); ++i) {
      const ir::Src& src = shader.src(instr, is_vec ? component : i);
      srcs_[i] = selector.ReadComponent(src.value, src.swizzle[is_vec ? 0 : component]);
    }
    bits_ = shader.shape(shader.operand(instr, 0)).bits;
  }

  Words Select(Op op) {
    if (const std::optional<Op> plain = ToNearestTwin(op)) {
      out_.BeginTowardZero();
      Words result = Select(*plain);
      out_.EndTowardZero();
      return result;
    }
    const ir::OpInfo& info = Info(op);
    if (op == Op::kMov || IsVec(op)) return srcs_[0];
    if (op == Op::kPack64) return {word(0), word(1)};
    if (op == Op::kUnpack64Low || op == Op::kUnpack64High) return {srcs_[0][op == Op::kUnpack64High]};
    if (op == Op::kBcsel) return Choose(srcs_[1], srcs_[2]);
    if (info.result.resized) return Convert(op);
    if (op == Op::kFneg || op == Op::kFabs) return ChangeSign(op);
    if (info.srcs[0].is_float()) return Split(Float(op));
    if (bits_ == 1) return {out_.Scalar(Find(kBooleanRows, op).opcode, word(0), word(1))};
    if (bits_ != 32) RejectUnlowered(selector_.shader, instr_);
    return {Integer(op)};
  }

 private:
  Operand word(uint32_t position) const { return srcs_[position].empty() ? Operand{} : srcs_[position].front(); }
  Operand Whole(uint32_t position) { return srcs_[position].empty() ? Operand{} : selector_.Whole(srcs_[position]); }

  template <typename Row, size_t kCount>
  const Row& Find(const std::array<Row, kCount>& rows, Op op) const {
    const auto* row = std::ranges::find(rows, op, &Row::op);
    if (row == rows.end()) RejectUnlowered(selector_.shader, instr_);
    return *row;
  }

  // By the first source.
  Words Choose(const Words& if_true, const Words& if_false) {
    if (result_bits_ == 1) {
      const Operand taken = out_.Scalar(kSAndB32, if_true[0], word(0));
      return {out_.Scalar(kSOrB32, taken, out_.Scalar(kSAndn2B32, if_false[0], word(0)))};
    }
    Words result = if_true;
    for (size_t i = 0; i < result.size(); ++i) {
      if (if_true[i] == if_false[i]) continue;
      if (selector_.uniformity.scalar(instr_) && !if_true[i].is_vector() && !if_false[i].is_vector()) {
        out_.TestAny(word(0));
        result[i] = out_.Scalar(kSCselectB32, if_true[i], if_false[i]);
      } else {
        result[i] = out_.Vector(kVCndmaskB32, if_false[i], if_true[i], word(0));
      }
    }
    return result;
  }

  Words ChooseConstant(uint64_t if_true) {
    if (result_bits_ < 64) return Choose({Constant(if_true)}, {Constant(0)});
    return Choose({Constant(if_true & UINT32_MAX), Constant(if_true >> 32)}, {Constant(0), Constant(0)});
  }

  Words Convert(Op op) {
    if (op == Op::kB2i) return ChooseConstant(1);
    if (op == Op::kB2f) return ChooseConstant(ir::EncodeFloat(1, result_bits_));
    if ((op == Op::kI2i || op == Op::kU2u) && std::max(bits_, result_bits_) <= 32) {
      if (result_bits_ <= bits_) return srcs_[0];
      if (op == Op::kI2i) return {out_.Integer(kVBfeI32, word(0), Constant(0), Constant(bits_))};
      return {out_.Integer(kVAndB32, word(0), Constant(ir::BitMask(bits_)))};
    }
    if (op == Op::kF2f && bits_ == result_bits_) {
      // Not a move: a NaN loses its payload.
      return Split(out_.Vector(kFloatMul.For(bits_), Whole(0), Constant(ir::EncodeFloat(1, bits_))));
    }
    for (const ConversionRow& row : kConversionRows) {
      if (row.op == op && row.result_bits == result_bits_ && row.source_bits == bits_) {
        return Split(out_.Vector(row.opcode, Whole(0)));
      }
    }
    RejectUnlowered(selector_.shader, instr_);
  }

  Words ChangeSign(Op op) {
    const uint32_t sign = 1U << (std::min(bits_, 32U) - 1);
    Words result = srcs_[0];
    result.back() = op == Op::kFneg ? out_.Integer(kVXorB32, result.back(), Constant(sign))
                                    : out_.Integer(kVAndB32, result.back(), Constant(sign - 1));
    return result;
  }

  Operand Float(Op op) {
    const Operand a = Whole(0);
    const Operand b = Whole(1);
    switch (op) {
      case Op::kFsub:
        return SubtractFloats(out_, bits_, a, b);
      case Op::kFdiv:
        return out_.Vector(kFloatMul.For(bits_), a, out_.Vector(kFloatRcp.For(bits_), b));
      case Op::kFsat: {
        const Operand result = out_.Vector(kFloatAdd.For(bits_), a, Constant(0));
        out_.last().clamp = true;
        return result;
      }
      case Op::kFsin:
      case Op::kFcos: {
        const Operand per_radian = Constant(ir::EncodeFloat(std::numbers::inv_pi / 2, 32));
        const Operand revolutions = out_.Vector(kVMulF32, AtLeastSingle(a), per_radian);
        return AtResultWidth(out_.Vector(op == Op::kFsin ? kVSinF32 : kVCosF32, revolutions));
      }
      case Op::kLdexp:
        // v_ldexp_f16 reads only the low half of the exponent.
        if (bits_ == 16) return AtResultWidth(out_.Vector(kVLdexpF32, AtLeastSingle(a), b));
        return out_.Vector(bits_ == 32 ? kVLdexpF32 : kVLdexpF64, a, b);
      case Op::kFrexpExp:
        return out_.Vector(bits_ == 64 ? kVFrexpExpI32F64 : kVFrexpExpI32F32, AtLeastSingle(a));
      default:
        return out_.Vector(Find(kFloatRows, op).opcodes.For(bits_), a, b, Whole(2));
    }
  }

  Operand AtLeastSingle(Operand source) { return bits_ == 16 ? out_.Vector(kVCvtF32F16, source) : source; }
  Operand AtResultWidth(Operand single) { return bits_ == 16 ? out_.Vector(kVCvtF16F32, single) : single; }

  Operand Integer(Op op) {
    const Operand a = word(0);
    switch (op) {
      case Op::kIneg:
        return out_.Integer(kVSubNcU32, Constant(0), a);
      case Op::kImul:
        return a.is_constant() ? Multiply(word(1), a) : Multiply(a, word(1));
      case Op::kIabs:
        if (!a.is_vector()) return out_.Scalar(kSAbsI32, a);
        return out_.Integer(kVMaxI32, a, out_.Integer(kVSubNcU32, Constant(0), a));
      case Op::kBitCount:
        return out_.Integer(kVBcntU32B32, a, Constant(0));
      case Op::kUfindMsb:
      case Op::kIfindMsb: {
        const Operand from_top = out_.Integer(op == Op::kUfindMsb ? kVFfbhU32 : kVFfbhI32, a);
        return out_.Integer(kVMaxI32, out_.Integer(kVXorB32, from_top, Constant(31)), Constant(UINT32_MAX));
      }
      case Op::kUbfe:
        return ByFieldWidth(word(2), {kVBfeU32, a, word(1), word(2)}, {kVLshrrevB32, word(1), a});
      case Op::kIbfe:
        return ByFieldWidth(word(2), {kVBfeI32, a, word(1), word(2)}, {kVAshrrevI32, word(1), a});
      case Op::kBfi: {
        const Operand mask = FieldMask(word(2), word(3));
        return out_.Integer(kVBfiB32, mask, out_.Integer(kVLshlrevB32, word(2), word(1)), a);
      }
      default: {
        const IntegerRow& row = Find(kIntegerRows, op);
        return row.reversed ? out_.Integer(row.opcode, word(1), a) : out_.Integer(row.opcode, a, word(1));
      }
    }
  }

  // The multiplier runs at a quarter of the rate of a shift.
  Operand Multiply(Operand a, Operand b) {
    const uint64_t factor = b.is_constant() ? b.bits : 0;
    if (std::has_single_bit(factor)) return out_.Integer(kVLshlrevB32, Constant(std::countr_zero(factor)), a);
    if (a.is_vector() && std::has_single_bit(factor - 1)) {
      return out_.Vector(kVLshlAddU32, a, Constant(std::countr_zero(factor - 1)), a);
    }
    return out_.Integer(kVMulLoU32, a, b);
  }

  Operand FieldMask(Operand offset, Operand width) {
    if (offset.is_constant() && width.is_constant()) {
      return Constant(ir::BitMask(std::min<uint64_t>(width.bits, 32)) << offset.bits % 32 & UINT32_MAX);
    }
    return ByFieldWidth(width, {kVBfmB32, width, offset}, {kVLshlrevB32, offset, Constant(UINT32_MAX)});
  }

  struct Planned {
    Opcode opcode;
    Operand a;
    Operand b;
    Operand c = {};
  };

  // The hardware takes a field's width modulo 32, so a wider field needs another instruction.
  Operand ByFieldWidth(Operand width, const Planned& narrow, const Planned& wide) {
    const auto emit = [&](const Planned& planned) {
      return out_.Integer(planned.opcode, planned.a, planned.b, planned.c);
    };
    if (width.is_constant()) return emit(width.bits < 32 ? narrow : wide);
    const Operand if_narrow = emit(narrow);
    const Operand if_wide = emit(wide);
    return out_.Integer(kVCndmaskB32, if_wide, if_narrow, out_.Integer(kVCmpGtU32, Constant(32), width));
  }

  Selector& selector_;
  Emitter& out_;
  ir::InstrId instr_;
  uint32_t result_bits_;
  // Of the first source.
  uint32_t bits_ = 0;
  std::array<Words, 4> srcs_;
};

}  // namespace

Operand SubtractFloats(Emitter& out, uint32_t bits, Operand a, Operand b) {
  b.neg = bits == 64;
  return out.Vector(FloatOpcodes{kVSubF16, kVSubF32, kVAddF64}.For(bits), a, b);
}

void SelectAlu(Selector& selector, ir::InstrId instr) {
  Words result;
  for (uint32_t component = 0; component < selector.shader.shape(instr).components; ++component) {
    const Words words = AluComponent(selector, instr, component).Select(selector.shader[instr].op);
    result.insert(result.end(), words.begin(), words.end());
  }
  selector.Define(instr, std::move(result));
}

}  // namespace shrike::backend

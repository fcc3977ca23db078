#include "validate/prove/encoding.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <vector>

#include "compiler/ir/type.h"
#include "runtime/base/error.h"

namespace shrike::validate {
namespace {

using ir::BitMask;

uint32_t ExponentBits(uint32_t bits) { return bits == 8 ? 4 : bits == 16 ? 5 : bits == 32 ? 8 : 11; }

}  // namespace

Encoding::Encoding() {
  // What Z3 leaves unspecified, such as a NaN's bits, is never used here. Fixing it spares the solver a function.
  Z3_global_param_set("rewriter.hi_fp_unspecified", "true");
  c_ = Z3_mk_context(nullptr);
  Z3_set_error_handler(c_, [](Z3_context c, Z3_error_code code) { SHRIKE_FAIL("Z3: {}", Z3_get_error_msg(c, code)); });
}

Encoding::~Encoding() { Z3_del_context(c_); }

Z3_ast Encoding::Number(uint64_t value, uint32_t bits) const {
  return Z3_mk_unsigned_int64(c_, value & BitMask(bits), Z3_mk_bv_sort(c_, bits));
}

Z3_ast Encoding::FloatNumber(double value, uint32_t bits) const {
  const Z3_ast wide = Z3_mk_fpa_numeral_double(c_, value, FloatSort(64));
  return Z3_simplify(c_, FromFloat(Z3_mk_fpa_to_fp_float(c_, Z3_mk_fpa_rne(c_), wide, FloatSort(bits)), bits));
}

Z3_ast Encoding::Unknown(const std::string& name, uint32_t bits) const {
  return Z3_mk_const(c_, Z3_mk_string_symbol(c_, name.c_str()), Z3_mk_bv_sort(c_, bits));
}

uint32_t Encoding::Size(Z3_ast value) const { return Z3_get_bv_sort_size(c_, Z3_get_sort(c_, value)); }
Z3_ast Encoding::Bit(Z3_ast formula) const { return If(formula, Number(1, 1), Number(0, 1)); }
Z3_ast Encoding::IsSet(Z3_ast bit) const { return Z3_mk_eq(c_, bit, Number(1, 1)); }
Z3_ast Encoding::If(Z3_ast formula, Z3_ast then, Z3_ast otherwise) const {
  return Z3_mk_ite(c_, formula, then, otherwise);
}

Z3_ast Encoding::Resize(Z3_ast value, uint32_t bits, bool is_signed) const {
  if (bits <= Size(value)) return Z3_mk_extract(c_, bits - 1, 0, value);
  return (is_signed ? Z3_mk_sign_ext : Z3_mk_zero_ext)(c_, bits - Size(value), value);
}

Z3_ast Encoding::ShiftCount(Z3_ast count, uint32_t bits) const { return Resize(count, std::countr_zero(bits)); }

Z3_sort Encoding::FloatSort(uint32_t bits) const {
  return Z3_mk_fpa_sort(c_, ExponentBits(bits), bits - ExponentBits(bits));
}
Z3_ast Encoding::ToFloat(Z3_ast value) const { return Z3_mk_fpa_to_fp_bv(c_, value, FloatSort(Size(value))); }

Z3_ast Encoding::FromFloat(Z3_ast real, uint32_t bits) const {
  const uint64_t nan = BitMask(bits - 1) & ~BitMask(bits - ExponentBits(bits) - 2);
  return If(Z3_mk_fpa_is_nan(c_, real), Number(nan, bits), Z3_mk_fpa_to_ieee_bv(c_, real));
}

Z3_ast Encoding::Alu(ir::Op op, Z3_ast a, Z3_ast b) const {
  return Alu(op, Size(a), std::span<const Z3_ast>({a, b}).first(Info(op).num_srcs));
}

Z3_ast Encoding::Alu(ir::Op op, uint32_t result_bits, std::span<const Z3_ast> operands) const {
  const ir::OpInfo& info = Info(op);
  std::array<Z3_ast, 4> padded = {};
  std::ranges::copy(operands, padded.begin());
  const auto [a, b, c, d] = padded;
  if (info.is(ir::op_property::kApproximate)) {
    std::string name(info.name);
    for (const Z3_ast operand : operands) name += fmt::format(" {}", Z3_get_ast_id(c_, operand));
    const Z3_ast result = Unknown(name, result_bits);
    return op == ir::Op::kFexp2 ? Alu(ir::Op::kFabs, result) : result;
  }
  if (op == ir::Op::kBcsel) return If(IsSet(a), b, c);
  if (op == ir::Op::kLdexp || op == ir::Op::kFrexpSig || op == ir::Op::kFrexpExp) return ScalingOp(op, a, b);
  if (info.result.is_float() || info.srcs[0].is_float()) return FloatOp(op, result_bits, operands);
  const Z3_ast result = IntegerOp(op, result_bits, a, b);
  return result != nullptr ? result : BitOp(op, a, b, c, d);
}

// Null for the ops of BitOp.
// clang-format off
Z3_ast Encoding::IntegerOp(ir::Op op, uint32_t bits, Z3_ast a, Z3_ast b) const {
  using enum ir::Op;
  const uint32_t n = Size(a);
  const Z3_ast zero = Number(0, n);
  const auto unless_by_zero = [&](Z3_ast result) { return If(Z3_mk_eq(c_, b, zero), zero, result); };
  const auto high_half = [&](bool is_signed) {
    return Z3_mk_extract(c_, 2 * n - 1, n, Z3_mk_bvmul(c_, Resize(a, 2 * n, is_signed), Resize(b, 2 * n, is_signed)));
  };
  switch (op) {
    case kMov: return a;
    case kIadd: return Z3_mk_bvadd(c_, a, b);
    case kIsub: return Z3_mk_bvsub(c_, a, b);
    case kImul: return Z3_mk_bvmul(c_, a, b);
    case kImulHigh: case kUmulHigh: return high_half(op == kImulHigh);
    case kIneg: return Z3_mk_bvneg(c_, a);
    case kIabs: return If(Z3_mk_bvslt(c_, a, zero), Z3_mk_bvneg(c_, a), a);
    case kUdiv: return unless_by_zero(Z3_mk_bvudiv(c_, a, b));
    case kIdiv: return unless_by_zero(Z3_mk_bvsdiv(c_, a, b));
    case kUmod: return unless_by_zero(Z3_mk_bvurem(c_, a, b));
    case kIrem: return unless_by_zero(Z3_mk_bvsrem(c_, a, b));
    case kImod: return unless_by_zero(Z3_mk_bvsmod(c_, a, b));
    case kImin: return If(Z3_mk_bvslt(c_, a, b), a, b);
    case kImax: return If(Z3_mk_bvslt(c_, a, b), b, a);
    case kUmin: return If(Z3_mk_bvult(c_, a, b), a, b);
    case kUmax: return If(Z3_mk_bvult(c_, a, b), b, a);
    case kIand: return Z3_mk_bvand(c_, a, b);
    case kIor: return Z3_mk_bvor(c_, a, b);
    case kIxor: return Z3_mk_bvxor(c_, a, b);
    case kInot: return Z3_mk_bvnot(c_, a);
    case kIeq: return Bit(Z3_mk_eq(c_, a, b));
    case kIne: return Bit(Z3_mk_not(c_, Z3_mk_eq(c_, a, b)));
    case kIlt: return Bit(Z3_mk_bvslt(c_, a, b));
    case kIge: return Bit(Z3_mk_bvsge(c_, a, b));
    case kUlt: return Bit(Z3_mk_bvult(c_, a, b));
    case kUge: return Bit(Z3_mk_bvuge(c_, a, b));
    case kI2i: case kU2u: case kB2i: case kUnpack64Low: return Resize(a, bits, op == kI2i);
    case kUnpack64High: return Z3_mk_extract(c_, 63, 32, a);
    case kPack64: return Z3_mk_concat(c_, b, a);
    default: return nullptr;
  }
}

Z3_ast Encoding::BitOp(ir::Op op, Z3_ast a, Z3_ast b, Z3_ast c, Z3_ast d) const {
  using enum ir::Op;
  const uint32_t n = Size(a);
  const auto bit = [&](Z3_ast value, uint32_t i) { return Z3_mk_extract(c_, i, i, value); };
  const auto modulo = [&](Z3_ast count) { return Resize(ShiftCount(count, n), n); };
  // Z3's shifts by the size or more give 0.
  const auto low_ones = [&](Z3_ast count) {
    return Z3_mk_bvnot(c_, Z3_mk_bvshl(c_, Number(UINT64_MAX, n), Resize(Alu(kUmin, count, Number(n, 32)), n)));
  };
  const auto find = [&](Z3_ast value, bool highest) {
    Z3_ast found = Number(UINT64_MAX, 32);
    for (uint32_t i = 0; i < n; ++i) found = If(IsSet(bit(value, highest ? i : n - 1 - i)), Number(highest ? i : n - 1 - i, 32), found);
    return found;
  };
  switch (op) {
    case kIshl: return Z3_mk_bvshl(c_, a, modulo(b));
    case kIshr: return Z3_mk_bvashr(c_, a, modulo(b));
    case kUshr: return Z3_mk_bvlshr(c_, a, modulo(b));
    case kFindLsb: case kUfindMsb: return find(a, op == kUfindMsb);
    case kIfindMsb: return find(Alu(kIxor, a, Alu(kIshr, a, Number(n - 1, 32))), true);
    case kUbfe: return Alu(kIand, Alu(kUshr, a, b), low_ones(c));
    case kIbfe: {
      // Where a ends first, the shift has already copied the sign.
      const Z3_ast shifted = Alu(kIshr, a, b);
      const Z3_ast mask = low_ones(c);
      const Z3_ast sign = Alu(kIand, shifted, Alu(kIxor, mask, Alu(kUshr, mask, Number(1, 32))));
      return If(Z3_mk_eq(c_, sign, Number(0, n)), Alu(kIand, shifted, mask), Alu(kIor, shifted, Alu(kInot, mask)));
    }
    case kBfi: {
      const Z3_ast mask = Alu(kIshl, low_ones(d), c);
      return Alu(kIor, Alu(kIand, a, Alu(kInot, mask)), Alu(kIand, Alu(kIshl, b, c), mask));
    }
    case kBitCount: case kBitReverse: {
      // A tree of sums that cannot overflow is the easiest to reason about.
      std::vector<Z3_ast> parts;
      parts.reserve(size_t{2} * n);
      for (uint32_t i = 0; i < n; ++i) parts.push_back(bit(a, i));
      for (uint32_t i = 0; i + 1 < parts.size(); i += 2) {
        const uint32_t wider = Size(parts[i]) + 1;
        parts.push_back(op == kBitCount ? Alu(kIadd, Resize(parts[i], wider), Resize(parts[i + 1], wider)) : Z3_mk_concat(c_, parts[i], parts[i + 1]));
      }
      return op == kBitCount ? Resize(parts.back(), 32) : parts.back();
    }
    default: SHRIKE_FAIL("{} has no encoding", Info(op).name);
  }
}

Z3_ast Encoding::FloatOp(ir::Op op, uint32_t bits, std::span<const Z3_ast> operands) const {
  using enum ir::Op;
  const Z3_ast a = operands[0];
  const uint32_t n = Size(a);
  std::array<Z3_ast, 3> reals = {};
  for (size_t i = 0; i < operands.size() && Info(op).srcs[i].is_float(); ++i) reals[i] = ToFloat(operands[i]);
  const auto sign = [&](Z3_ast value) { return Z3_mk_extract(c_, n - 1, n - 1, value); };
  const auto with_sign = [&](Z3_ast bit, Z3_ast value) { return Z3_mk_concat(c_, bit, Resize(value, n - 1)); };
  if (op == kFmul || op == kFfma) {
    // With both signs on one factor, products that differ only in where their signs stand are one term.
    reals[0] = ToFloat(with_sign(Alu(kIxor, sign(a), sign(operands[1])), a));
    reals[1] = ToFloat(Alu(kFabs, operands[1]));
  }
  const auto [x, y, z] = reals;
  const Z3_ast mode = Info(op).name.ends_with("_rtz") || op == kFtrunc || op == kF2i || op == kF2u ? Z3_mk_fpa_rtz(c_)
                      : op == kFfloor ? Z3_mk_fpa_rtn(c_) : op == kFceil ? Z3_mk_fpa_rtp(c_) : Z3_mk_fpa_rne(c_);
  const auto rounded = [&](Z3_ast real) { return FromFloat(real, bits); };
  const auto is = [&](ir::Op comparison, Z3_ast value, double limit) { return IsSet(Alu(comparison, value, FloatNumber(limit, n))); };
  switch (op) {
    case kFeq: return Bit(Z3_mk_fpa_eq(c_, x, y));
    case kFneu: return Bit(Z3_mk_not(c_, Z3_mk_fpa_eq(c_, x, y)));
    case kFlt: return Bit(Z3_mk_fpa_lt(c_, x, y));
    case kFge: return Bit(Z3_mk_fpa_geq(c_, x, y));
    case kFneg: return with_sign(Alu(kInot, sign(a)), a);
    case kFabs: return with_sign(Number(0, 1), a);
    case kFadd: case kFaddRtz: return rounded(Z3_mk_fpa_add(c_, mode, x, y));
    case kFsub: return Alu(kFadd, a, Alu(kFneg, operands[1]));
    case kFmul: case kFmulRtz: return rounded(Z3_mk_fpa_mul(c_, mode, x, y));
    case kFfma: case kFfmaRtz: return rounded(Z3_mk_fpa_fma(c_, mode, x, y, z));
    case kFmin: case kFmax: {
      const Z3_ast wins = op == kFmin ? Z3_mk_fpa_lt(c_, x, y) : Z3_mk_fpa_gt(c_, x, y);
      const Z3_ast tie = Alu(op == kFmin ? kIor : kIand, a, operands[1]);
      return If(Z3_mk_fpa_is_nan(c_, y), rounded(x), If(Z3_mk_fpa_eq(c_, x, y), tie, If(wins, a, operands[1])));
    }
    case kFsat: return Alu(kFmin, Alu(kFmax, a, Number(0, n)), FloatNumber(1, n));
    case kFfloor: case kFceil: case kFtrunc: case kFroundEven: return rounded(Z3_mk_fpa_round_to_integral(c_, mode, x));
    case kFfract: {
      const Z3_ast fraction = Alu(kFsub, a, Alu(kFfloor, a));
      return If(is(kFeq, fraction, 1), Alu(kIsub, FloatNumber(1, n), Number(1, n)), fraction);
    }
    case kB2f: return If(IsSet(a), FloatNumber(1, bits), Number(0, bits));
    case kI2f: case kI2fRtz: return rounded(Z3_mk_fpa_to_fp_signed(c_, mode, a, FloatSort(bits)));
    case kU2f: case kU2fRtz: return rounded(Z3_mk_fpa_to_fp_unsigned(c_, mode, a, FloatSort(bits)));
    case kF2f: case kF2fRtz: return rounded(Z3_mk_fpa_to_fp_float(c_, mode, x, FloatSort(bits)));
    case kF2u: return If(is(kFge, a, std::ldexp(1.0, bits)), Number(UINT64_MAX, bits), If(is(kFge, a, 1), Z3_mk_fpa_to_ubv(c_, mode, x, bits), Number(0, bits)));
    case kF2i: {
      const Z3_ast magnitude = Alu(kF2u, bits, std::array{Alu(kFabs, a)});
      return If(is(kFlt, a, 0), Alu(kIneg, Alu(kUmin, magnitude, Number(~BitMask(bits - 1), bits))), Alu(kUmin, magnitude, Number(BitMask(bits - 1), bits)));
    }
    default: SHRIKE_FAIL("{} has no encoding", Info(op).name);
  }
}
// clang-format on

// These work on the exponent of a float with three more bits in it, in which every finite operand but 0 is normal.
Z3_ast Encoding::ScalingOp(ir::Op op, Z3_ast a, Z3_ast b) const {
  using enum ir::Op;
  const uint32_t n = Size(a);
  const uint32_t exponent_bits = ExponentBits(n) + 3;
  const uint32_t fraction_bits = n - ExponentBits(n) - 1;
  const uint64_t bias = BitMask(exponent_bits - 1);
  const Z3_sort sort = Z3_mk_fpa_sort(c_, exponent_bits, fraction_bits + 1);
  const Z3_ast mode = Z3_mk_fpa_rne(c_);
  const Z3_ast wide = Z3_mk_fpa_to_fp_float(c_, mode, ToFloat(a), sort);
  if (op == kFrexpExp) {
    const Z3_ast field = Z3_mk_extract(c_, n + 1, fraction_bits, Z3_mk_fpa_to_ieee_bv(c_, wide));
    return If(Z3_mk_fpa_is_normal(c_, wide), Alu(kIsub, Resize(field, 32), Number(bias - 1, 32)), Number(0, 32));
  }
  if (op == kFrexpSig) b = Alu(kIneg, ScalingOp(kFrexpExp, a, nullptr));
  const Z3_ast count = Alu(kImin, Alu(kImax, b, Number(0 - bias / 2, 32)), Number(bias / 2, 32));
  const Z3_ast power = Z3_mk_fpa_fp(c_, Number(0, 1), Resize(Alu(kIadd, count, Number(bias, 32)), exponent_bits),
                                    Number(0, fraction_bits));
  return FromFloat(Z3_mk_fpa_to_fp_float(c_, mode, Z3_mk_fpa_mul(c_, mode, wide, power), FloatSort(n)), n);
}

}  // namespace shrike::validate

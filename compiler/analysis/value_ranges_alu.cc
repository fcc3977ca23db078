// The range of an ALU op's result, from those of its operands.
//
// An integer op says what it easily can about either interval or the bits, and each then sharpens the others. A float
// op rounds its operands' bounds and its own outward, to integers that every size holds exactly. Rounding is monotonic,
// so such a bound holds in any rounding mode, and however the expression is fused or regrouped.
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "compiler/analysis/value_ranges.h"
#include "compiler/ir/float_bits.h"
#include "compiler/ir/query.h"

namespace shrike::analysis {
namespace {

using ir::BitMask;
using ir::SignExtend;
using Wide = __int128;

IntegerRange AnyInteger(uint32_t bits) {
  const auto largest = static_cast<int64_t>(BitMask(bits - 1));
  return {bits, 0, BitMask(bits), -largest - 1, largest, 0, 0};
}

// Narrows both intervals to the low bits of the integers from `low` to `high`, where those form one.
IntegerRange Clip(IntegerRange range, Wide low, Wide high) {
  const uint64_t mask = BitMask(range.bits);
  if (high < low || high - low > mask) return range;
  const uint64_t first = static_cast<uint64_t>(low) & mask;
  const uint64_t last = static_cast<uint64_t>(high) & mask;
  if (first <= last) {
    range.low = std::max(range.low, first);
    range.high = std::min(range.high, last);
  }
  if (SignExtend(first, range.bits) <= SignExtend(last, range.bits)) {
    range.signed_low = std::max(range.signed_low, SignExtend(first, range.bits));
    range.signed_high = std::min(range.signed_high, SignExtend(last, range.bits));
  }
  return range;
}

IntegerRange WithBits(IntegerRange range, uint64_t zeros, uint64_t ones) {
  range.zeros |= zeros & BitMask(range.bits);
  range.ones |= ones & BitMask(range.bits);
  return range;
}

IntegerRange Sharpen(IntegerRange range) {
  const uint64_t possible = ~range.zeros & BitMask(range.bits);
  const uint64_t open_sign = possible & ~range.ones & ~BitMask(range.bits - 1);
  range = Clip(range, range.ones, possible);
  range = Clip(range, SignExtend(range.ones | open_sign, range.bits), SignExtend(possible & ~open_sign, range.bits));
  range = Clip(range, range.signed_low, range.signed_high);
  range = Clip(range, range.low, range.high);
  const uint64_t shared = ~BitMask(std::bit_width(range.low ^ range.high));
  return WithBits(range, shared & ~range.low, shared & range.low);
}

IntegerRange Hull(const IntegerRange& a, const IntegerRange& b) {
  return {a.bits,
          std::min(a.low, b.low),
          std::max(a.high, b.high),
          std::min(a.signed_low, b.signed_low),
          std::max(a.signed_high, b.signed_high),
          a.zeros & b.zeros,
          a.ones & b.ones};
}

IntegerRange Complement(const IntegerRange& a) {
  const uint64_t mask = BitMask(a.bits);
  return {a.bits, mask - a.high, mask - a.low, ~a.signed_high, ~a.signed_low, a.ones, a.zeros};
}

// A carry is known where the least and the greatest operands give the same one.
IntegerRange IntegerSum(const IntegerRange& a, const IntegerRange& b, int carry) {
  IntegerRange sum = Clip(AnyInteger(a.bits), Wide{a.low} + b.low + carry, Wide{a.high} + b.high + carry);
  sum = Clip(sum, Wide{a.signed_low} + b.signed_low + carry, Wide{a.signed_high} + b.signed_high + carry);
  const uint64_t least = a.ones + b.ones + carry;
  const uint64_t greatest = ~a.zeros + ~b.zeros + carry;
  const uint64_t known = (a.zeros | a.ones) & (b.zeros | b.ones) & ~(least ^ greatest);
  return WithBits(sum, known & ~least, known & least);
}

IntegerRange IntegerProduct(const IntegerRange& a, const IntegerRange& b) {
  const auto [low, high] = std::minmax({Wide{a.signed_low} * b.signed_low, Wide{a.signed_low} * b.signed_high,
                                        Wide{a.signed_high} * b.signed_low, Wide{a.signed_high} * b.signed_high});
  IntegerRange product = Clip(AnyInteger(a.bits), low, high);
  if (std::bit_width(a.high) + std::bit_width(b.high) <= 64) product = Clip(product, a.low * b.low, a.high * b.high);
  return WithBits(product, BitMask(std::min(std::countr_one(a.zeros) + std::countr_one(b.zeros), 64)), 0);
}

IntegerRange Conjunction(const IntegerRange& a, const IntegerRange& b) {
  return WithBits(Clip(AnyInteger(a.bits), 0, std::min(a.high, b.high)), a.zeros | b.zeros, a.ones & b.ones);
}

IntegerRange Shifted(ir::Op op, const IntegerRange& a, const IntegerRange& count) {
  const uint32_t least = count.high < a.bits ? count.low % a.bits : count.ones % a.bits;
  const uint32_t most = count.high < a.bits ? count.high : ~count.zeros % a.bits;
  const IntegerRange any = AnyInteger(a.bits);
  // Bits move only by a known count.
  const IntegerRange& moved = least == most ? a : any;
  if (op == ir::Op::kIshl) {
    const IntegerRange factor = WithBits(Clip(any, Wide{1} << least, Wide{1} << most), BitMask(least), 0);
    return WithBits(IntegerProduct(a, factor), moved.zeros << least, moved.ones << least);
  }
  const IntegerRange shifted = op == ir::Op::kUshr ? Clip(any, a.low >> most, a.high >> least)
                                                   : Clip(any, std::min(a.signed_low >> least, a.signed_low >> most),
                                                          std::max(a.signed_high >> least, a.signed_high >> most));
  return WithBits(shifted, moved.zeros >> least, moved.ones >> least);
}

IntegerRange Truncated(const FloatRange& a, uint32_t bits, bool is_signed) {
  const IntegerRange any = AnyInteger(bits);
  const auto convert = [&](double bound) {
    return std::clamp<Wide>(static_cast<Wide>(std::clamp(bound, -0x1p65, 0x1p65)), is_signed ? any.signed_low : 0,
                            is_signed ? Wide{any.signed_high} : any.high);
  };
  return Clip(any, convert(a.number ? a.low : std::min(a.low, 0.0)),
              convert(a.number ? a.high : std::max(a.high, 0.0)));
}

Wide Magnitude(const IntegerRange& a) { return std::max<Wide>(-Wide{a.signed_low}, a.signed_high); }

// clang-format off
IntegerRange IntegerResult(ir::Op op, uint32_t bits, std::span<const ValueRange> operands) {
  using enum ir::Op;
  using std::max, std::min;
  const IntegerRange& a = operands[0].integer;
  const IntegerRange& b = operands[1].integer;
  const IntegerRange& c = operands[2].integer;
  const IntegerRange any = AnyInteger(bits);
  const Wide below_divisor = max<Wide>(Magnitude(b) - 1, 0);
  const uint32_t field = min<uint64_t>(c.high, bits);
  switch (op) {
    case kIadd: return IntegerSum(a, b, 0);
    case kIsub: return IntegerSum(a, Complement(b), 1);
    case kIneg: return IntegerSum(ValueRange::Of(0, bits).integer, Complement(a), 1);
    case kImul: return IntegerProduct(a, b);
    case kUmulHigh: return Clip(any, 0, static_cast<Wide>(static_cast<unsigned __int128>(a.high) * b.high >> bits));
    case kIabs: return Clip(any, max<Wide>({a.signed_low, -Wide{a.signed_high}, 0}), Magnitude(a));
    case kUdiv: return Clip(any, b.low == 0 ? 0 : a.low / max(b.low, b.high), a.high / max<uint64_t>(b.low, 1));
    case kUmod: return Clip(any, 0, min(a.high, max<uint64_t>(b.high, 1) - 1));
    case kIdiv: return Clip(any, min(a.signed_low, b.signed_low) >= 0 ? 0 : -Magnitude(a), Magnitude(a));
    case kIrem: return Clip(any, std::clamp<Wide>(a.signed_low, -below_divisor, 0), std::clamp<Wide>(a.signed_high, 0, below_divisor));
    case kImod: return Clip(any, min<Wide>(Wide{b.signed_low} + 1, 0), max<Wide>(Wide{b.signed_high} - 1, 0));
    case kImin: return Clip(Hull(a, b), any.signed_low, min(a.signed_high, b.signed_high));
    case kImax: return Clip(Hull(a, b), max(a.signed_low, b.signed_low), any.signed_high);
    case kUmin: return Clip(Hull(a, b), 0, min(a.high, b.high));
    case kUmax: return Clip(Hull(a, b), max(a.low, b.low), any.high);
    case kInot: return Complement(a);
    case kIand: return Conjunction(a, b);
    case kIor: return Complement(Conjunction(Complement(a), Complement(b)));
    case kIxor: return WithBits(any, (a.zeros & b.zeros) | (a.ones & b.ones), (a.zeros & b.ones) | (a.ones & b.zeros));
    case kIshl: case kIshr: case kUshr: return Shifted(op, a, b);
    case kUbfe: return Conjunction(Shifted(kUshr, a, b), WithBits(any, ~BitMask(field), BitMask(min<uint64_t>(c.low, bits))));
    case kIbfe: return Clip(any, -(Wide{1} << field >> 1), BitMask(max(field, 1u) - 1));
    case kBitCount: return Clip(any, std::popcount(a.ones), a.bits - std::popcount(a.zeros));
    case kFindLsb: return Clip(any, a.low == 0 ? -1 : 0, Wide{std::bit_width(a.high)} - 1);
    case kUfindMsb: return Clip(any, Wide{std::bit_width(a.low)} - 1, Wide{std::bit_width(a.high)} - 1);
    case kIfindMsb: return Clip(any, -1, a.bits - 2);
    case kI2i: return WithBits(Clip(any, a.signed_low, a.signed_high), a.zeros, a.ones);
    case kU2u: case kB2i: case kUnpack64Low: return WithBits(Clip(any, a.low, a.high), a.zeros, a.ones);
    case kUnpack64High: return WithBits(Clip(any, a.low >> 32, a.high >> 32), a.zeros >> 32, a.ones >> 32);
    case kPack64: return WithBits(Clip(any, a.low | b.low << 32, a.high | b.high << 32), a.zeros | b.zeros << 32, a.ones | b.ones << 32);
    case kF2i: case kF2u: return Truncated(operands[0].real, bits, op == kF2i);
    default: return any;
  }
}
// clang-format on

// The next integer up to 1024, and beyond that a greater power of two.
double RoundUp(double bound, uint32_t bits) {
  if (bound <= 1024) return std::max(std::ceil(bound), -1024.0);
  const int largest = bits == 16 ? 15 : bits == 32 ? 127 : 1023;
  return std::ilogb(bound) < largest ? std::ldexp(2.0, std::ilogb(bound)) : INFINITY;
}

FloatRange Outward(FloatRange range, uint32_t bits) {
  return {-RoundUp(-range.low, bits), RoundUp(range.high, bits), range.number, range.whole};
}

FloatRange Negated(const FloatRange& a) { return {-a.high, -a.low, a.number, a.whole}; }

FloatRange FloatSum(FloatRange a, FloatRange b, uint32_t bits) {
  a = Outward(a, bits);
  b = Outward(b, bits);
  const bool cancels = (std::isinf(a.high) && std::isinf(b.low)) || (std::isinf(a.low) && std::isinf(b.high));
  return Outward({a.low + b.low, a.high + b.high, a.number && b.number && !cancels, a.whole && b.whole}, bits);
}

FloatRange FloatProduct(FloatRange a, FloatRange b, bool square, uint32_t bits) {
  a = Outward(a, bits);
  b = Outward(b, bits);
  const auto times = [](double x, double y) { return x == 0 || y == 0 ? 0 : x * y; };
  const auto [low, high] =
      std::minmax({times(a.low, b.low), times(a.low, b.high), times(a.high, b.low), times(a.high, b.high)});
  const bool number = square ? a.number : a.finite() && b.finite();
  return Outward({square ? std::max(low, 0.0) : low, high, number, a.whole && b.whole}, bits);
}

// A NaN loses to a number.
FloatRange FloatMinimum(const FloatRange& a, const FloatRange& b) {
  const double high = std::min({a.number ? a.high : INFINITY, b.number ? b.high : INFINITY, std::max(a.high, b.high)});
  return {std::min(a.low, b.low), high, a.number || b.number, a.whole && b.whole};
}

// The bounds of approximate ops leave room for their error.
// clang-format off
FloatRange FloatResult(ir::Op op, uint32_t bits, std::span<const ValueRange> operands, bool square) {
  using enum ir::Op;
  const FloatRange& a = operands[0].real;
  const FloatRange& b = operands[1].real;
  const IntegerRange& integer = operands[0].integer;
  const auto from_integers = [&](double low, double high) { return Outward({low, high, true, true}, bits); };
  switch (op) {
    case kFneg: return Negated(a);
    case kFabs: return {std::max({a.low, -a.high, 0.0}), std::max(-a.low, a.high), a.number, a.whole};
    case kFadd: case kFaddRtz: return FloatSum(a, b, bits);
    case kFsub: return FloatSum(a, Negated(b), bits);
    case kFmul: case kFmulRtz: return FloatProduct(a, b, square, bits);
    case kFfma: case kFfmaRtz: return FloatSum(FloatProduct(a, b, square, bits), operands[2].real, bits);
    case kFmin: return FloatMinimum(a, b);
    case kFmax: return Negated(FloatMinimum(Negated(a), Negated(b)));
    case kFsat: return {a.number ? std::clamp(a.low, 0.0, 1.0) : 0, std::clamp(a.high, 0.0, 1.0), true, a.whole};
    case kFfloor: case kFceil: case kFtrunc: case kFroundEven: return {std::floor(a.low), std::ceil(a.high), a.number, true};
    case kFfract: return {0, 1, a.finite(), false};
    case kLdexp: return {a.low < 0 ? -INFINITY : 0, a.high > 0 ? INFINITY : 0, a.number, false};
    case kFsqrt: return {0, RoundUp(std::max(a.high, 0.0) + 1, bits), a.number && a.low >= 0, false};
    case kFrcp: case kFrsq: return a.low >= 1 ? FloatRange{0, 2, a.finite(), false} : FloatRange{};
    case kFexp2: return {0, RoundUp(2 * std::exp2(std::max(std::ceil(a.high), 0.0)), bits), a.number, false};
    case kFsin: case kFcos: return {-2, 2, a.finite(), false};
    case kI2f: case kI2fRtz: return from_integers(integer.signed_low, integer.signed_high);
    case kU2f: case kU2fRtz: case kB2f: return from_integers(integer.low, integer.high);
    case kF2f: case kF2fRtz: return Outward(a, bits);
    default: return {};
  }
}
// clang-format on

}  // namespace

ValueRange ValueRange::Any(uint32_t bits) { return {AnyInteger(bits), {}}; }

ValueRange ValueRange::Of(uint64_t value, uint32_t bits) {
  const int64_t extended = SignExtend(value, bits);
  const double real = bits >= 16 ? ir::DecodeFloat(value, bits) : NAN;
  return {{bits, value, value, extended, extended, ~value & BitMask(bits), value},
          std::isnan(real) ? FloatRange{} : FloatRange{real, real, true, real == std::floor(real)}};
}

ValueRange ValueRange::Within(Wide low, Wide high) const { return {Sharpen(Clip(integer, low, high)), real}; }

bool ValueRange::Contains(uint64_t value) const {
  const ValueRange point = Of(value, integer.bits);
  if (Hull(integer, point.integer) != integer) return false;
  return point.real.number ? Union(*this, point).real == real : !real.number;
}

ValueRange Union(const ValueRange& a, const ValueRange& b) {
  return {Hull(a.integer, b.integer),
          {std::min(a.real.low, b.real.low), std::max(a.real.high, b.real.high), a.real.number && b.real.number,
           a.real.whole && b.real.whole}};
}

ValueRange RangeOfAlu(ir::Op op, uint32_t result_bits, std::span<const ValueRange> operands, bool square) {
  if (op == ir::Op::kMov) return operands[0];
  if (op == ir::Op::kBcsel) return Union(operands[1], operands[2]);
  if (operands.size() < 3) {
    const std::array padded = {operands[0], operands.size() > 1 ? operands[1] : ValueRange{}, ValueRange{}};
    return RangeOfAlu(op, result_bits, padded, square);
  }
  if (Info(op).result.is_float()) return {AnyInteger(result_bits), FloatResult(op, result_bits, operands, square)};
  return {Sharpen(IntegerResult(op, result_bits, operands)), {}};
}

}  // namespace shrike::analysis

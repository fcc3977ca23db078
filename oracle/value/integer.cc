// Each instruction computes its nominal bits, and returns at once if its operands are exact. Otherwise it bounds the
// result where a signed range makes that cheap, and gives up where it does not.
#include "oracle/value/integer.h"

#include <algorithm>
#include <bit>
#include <numeric>

namespace shrike::oracle {
namespace {

// Wide enough for any product of two operands, and for the sum of two.
using Wide = __int128;
using UnsignedWide = unsigned __int128;

struct Range {
  Wide low;
  Wide high;
};

Range SignedRange(const Value& a) {
  if (a.exact()) return {a.AsSigned(), a.AsSigned()};
  if (a.kind == Value::Kind::kIntegerRange) {
    return {static_cast<int64_t>(a.range.low), static_cast<int64_t>(a.range.high)};
  }
  return {-Wide{SignBit(a.width)}, Wide{SignBit(a.width)} - 1};
}

Range UnsignedRange(const Value& a) {
  const Range range = SignedRange(a);
  const Wide modulus = Wide{1} << a.width;
  if (range.low >= 0) return range;
  return range.high < 0 ? Range{range.low + modulus, range.high + modulus} : Range{0, modulus - 1};
}

bool MayBe(const Value& a, Wide number) { return SignedRange(a).low <= number && number <= SignedRange(a).high; }

// A result whose value before wrapping lies in `range`.
template <typename... Operands>
Value Ranged(uint64_t nominal, unsigned width, Range range, const Operands&... operands) {
  if ((operands.spreads() || ...)) return UnknownFrom(nominal, width, operands...);
  if (range.low == range.high) return Value::Exact(nominal, width);
  if (range.low <= INT64_MIN || range.high >= INT64_MAX) return Value::Unknown(nominal, width);
  return Value::BoundedInteger(nominal, width, static_cast<int64_t>(range.low), static_cast<int64_t>(range.high));
}

// A result that is exact or unknown.
template <typename... Operands>
Value Opaque(uint64_t nominal, unsigned width, const Operands&... operands) {
  return (operands.exact() && ...) ? Value::Exact(nominal, width) : UnknownFrom(nominal, width, operands...);
}

bool IsExactly(const Value& a, uint64_t bits) { return a.exact() && a.bits == (bits & WidthMask(a.width)); }

// Whether one operand is `bits`, which decides an and or an or whatever the other one is.
bool Absorbs(uint64_t bits, const Value& a, const Value& b) {
  return (IsExactly(a, bits) && !b.poison) || (IsExactly(b, bits) && !a.poison);
}

Value Less(bool nominal, Range x, Range y, const Value& a, const Value& b) {
  if (a.spreads() || b.spreads() || (x.high >= y.low && x.low < y.high)) return UnknownFrom(nominal, 1, a, b);
  return Value::Bool(nominal);
}

bool SignedDivisionMayBeUndefined(const Value& a, const Value& b) {
  return MayBe(b, 0) || (MayBe(b, -1) && MayBe(a, -Wide{SignBit(a.width)}));
}

bool ShiftMayBeUndefined(const Value& base, const Value& shift) { return UnsignedRange(shift).high >= base.width; }

bool FieldMayBeUndefined(const Value& base, const Value& offset, const Value& count) {
  return UnsignedRange(offset).high + UnsignedRange(count).high > base.width;
}

// The `count` bits from `offset`, or nothing if they do not fit.
uint64_t FieldMask(const Value& base, const Value& offset, const Value& count) {
  if (offset.bits >= base.width || count.bits > base.width - offset.bits) return 0;
  return WidthMask(count.bits) << offset.bits;
}

Value BitIndex(int nominal, int low, int high, const Value& a) {
  return a.exact() ? Value::Exact(nominal, a.width) : Ranged(nominal, a.width, {low, high}, a);
}

// A bound on a | b and a ^ b.
Value BitwiseUnion(uint64_t nominal, const Value& a, const Value& b) {
  if (a.exact() && b.exact()) return Value::Exact(nominal, a.width);
  if (IsExactly(a, 0)) return b;
  if (IsExactly(b, 0)) return a;
  const auto highest = static_cast<uint64_t>(std::max(UnsignedRange(a).high, UnsignedRange(b).high));
  return Ranged(nominal, a.width, {0, WidthMask(std::bit_width(highest))}, a, b);
}

Value Extend(const Value& a, bool is_signed, unsigned width) {
  return is_signed ? SConvert(a, width) : UConvert(a, width);
}

}  // namespace

Value IAdd(const Value& a, const Value& b) {
  if (a.exact() && b.exact()) return Value::Exact(a.bits + b.bits, a.width);
  if (HasOneArbitrary(a, b)) return Value::Arbitrary(a.bits + b.bits, a.width);
  const Range x = SignedRange(a);
  const Range y = SignedRange(b);
  return Ranged(a.bits + b.bits, a.width, {x.low + y.low, x.high + y.high}, a, b);
}

Value ISub(const Value& a, const Value& b) {
  if (a.exact() && b.exact()) return Value::Exact(a.bits - b.bits, a.width);
  if (HasOneArbitrary(a, b)) return Value::Arbitrary(a.bits - b.bits, a.width);
  const Range x = SignedRange(a);
  const Range y = SignedRange(b);
  return Ranged(a.bits - b.bits, a.width, {x.low - y.high, x.high - y.low}, a, b);
}

Value IMul(const Value& a, const Value& b) {
  if (a.exact() && b.exact()) return Value::Exact(a.bits * b.bits, a.width);
  const Range x = SignedRange(a);
  const Range y = SignedRange(b);
  const auto [low, high] = std::minmax({x.low * y.low, x.low * y.high, x.high * y.low, x.high * y.high});
  return Ranged(a.bits * b.bits, a.width, {low, high}, a, b);
}

Value SNegate(const Value& a) { return ISub(Value::Exact(0, a.width), a); }

Value UDiv(const Value& a, const Value& b) {
  const uint64_t nominal = b.bits == 0 ? 0 : a.bits / b.bits;
  if (MayBe(b, 0)) return Value::Undefined(nominal, a.width);
  if (a.exact() && b.exact()) return Value::Exact(nominal, a.width);
  const Range x = UnsignedRange(a);
  const Range y = UnsignedRange(b);
  return Ranged(nominal, a.width, {x.low / y.high, x.high / y.low}, a, b);
}

Value UMod(const Value& a, const Value& b) {
  const uint64_t nominal = b.bits == 0 ? 0 : a.bits % b.bits;
  if (MayBe(b, 0)) return Value::Undefined(nominal, a.width);
  if (a.exact() && b.exact()) return Value::Exact(nominal, a.width);
  return Ranged(nominal, a.width, {0, std::min(UnsignedRange(a).high, UnsignedRange(b).high - 1)}, a, b);
}

Value SDiv(const Value& a, const Value& b) {
  const auto nominal = static_cast<uint64_t>(b.bits == 0 ? 0 : Wide{a.AsSigned()} / b.AsSigned());
  if (SignedDivisionMayBeUndefined(a, b)) return Value::Undefined(nominal, a.width);
  if (a.exact() && b.exact()) return Value::Exact(nominal, a.width);
  const Range x = SignedRange(a);
  const Range y = SignedRange(b);
  const auto [low, high] = std::minmax({x.low / y.low, x.low / y.high, x.high / y.low, x.high / y.high});
  return Ranged(nominal, a.width, {low, high}, a, b);
}

Value SRem(const Value& a, const Value& b) {
  const auto nominal = static_cast<uint64_t>(b.bits == 0 ? 0 : Wide{a.AsSigned()} % b.AsSigned());
  if (SignedDivisionMayBeUndefined(a, b)) return Value::Undefined(nominal, a.width);
  if (a.exact() && b.exact()) return Value::Exact(nominal, a.width);
  const Wide largest = std::max(-SignedRange(b).low, SignedRange(b).high) - 1;
  return Ranged(nominal, a.width, {SignedRange(a).low < 0 ? -largest : 0, largest}, a, b);
}

Value SMod(const Value& a, const Value& b) {
  const Value remainder = SRem(a, b);
  const bool opposite = remainder.bits != 0 && (remainder.AsSigned() < 0) != (b.AsSigned() < 0);
  const uint64_t nominal = remainder.bits + (opposite ? b.bits : 0);
  if (remainder.exact()) return Value::Exact(nominal, a.width);
  const Range y = SignedRange(b);
  return Ranged(nominal, a.width, y.low > 0 ? Range{0, y.high - 1} : Range{y.low + 1, 0}, remainder);
}

Value AddCarry(const Value& a, const Value& b) { return UConvert(ULessThan(Not(a), b), a.width); }
Value SubBorrow(const Value& a, const Value& b) { return UConvert(ULessThan(a, b), a.width); }

Value UMulHigh(const Value& a, const Value& b) {
  return Opaque(static_cast<uint64_t>(UnsignedWide{a.bits} * b.bits >> a.width), a.width, a, b);
}

Value SMulHigh(const Value& a, const Value& b) {
  return Opaque(static_cast<uint64_t>(Wide{a.AsSigned()} * b.AsSigned() >> a.width), a.width, a, b);
}

Value SAbs(const Value& a) {
  const Range x = SignedRange(a);
  return Ranged(a.AsSigned() < 0 ? -a.bits : a.bits, a.width,
                {std::max({x.low, -x.high, Wide{0}}), std::max(-x.low, x.high)}, a);
}

Value SSign(const Value& a) { return SClamp(a, Value::Exact(-1, a.width), Value::Exact(1, a.width)); }

Value UMin(const Value& a, const Value& b) {
  const Range x = UnsignedRange(a);
  const Range y = UnsignedRange(b);
  return Ranged(std::min(a.bits, b.bits), a.width, {std::min(x.low, y.low), std::min(x.high, y.high)}, a, b);
}

Value UMax(const Value& a, const Value& b) {
  const Range x = UnsignedRange(a);
  const Range y = UnsignedRange(b);
  return Ranged(std::max(a.bits, b.bits), a.width, {std::max(x.low, y.low), std::max(x.high, y.high)}, a, b);
}

Value SMin(const Value& a, const Value& b) {
  const Range x = SignedRange(a);
  const Range y = SignedRange(b);
  return Ranged(std::min(a.AsSigned(), b.AsSigned()), a.width, {std::min(x.low, y.low), std::min(x.high, y.high)}, a,
                b);
}

Value SMax(const Value& a, const Value& b) {
  const Range x = SignedRange(a);
  const Range y = SignedRange(b);
  return Ranged(std::max(a.AsSigned(), b.AsSigned()), a.width, {std::max(x.low, y.low), std::max(x.high, y.high)}, a,
                b);
}

Value UClamp(const Value& x, const Value& low, const Value& high) {
  const Value result = UMin(UMax(x, low), high);
  return IsExactly(ULessThan(high, low), 0) ? result : Value::Undefined(result.bits, x.width);
}

Value SClamp(const Value& x, const Value& low, const Value& high) {
  const Value result = SMin(SMax(x, low), high);
  return IsExactly(SLessThan(high, low), 0) ? result : Value::Undefined(result.bits, x.width);
}

Value BitwiseAnd(const Value& a, const Value& b) {
  const uint64_t nominal = a.bits & b.bits;
  if ((a.exact() && b.exact()) || Absorbs(0, a, b)) return Value::Exact(nominal, a.width);
  return Ranged(nominal, a.width, {0, std::min(UnsignedRange(a).high, UnsignedRange(b).high)}, a, b);
}

Value BitwiseOr(const Value& a, const Value& b) {
  if (Absorbs(-1, a, b)) return Value::Exact(-1, a.width);
  return BitwiseUnion(a.bits | b.bits, a, b);
}

Value BitwiseXor(const Value& a, const Value& b) {
  return HasOneArbitrary(a, b) ? Value::Arbitrary(a.bits ^ b.bits, a.width) : BitwiseUnion(a.bits ^ b.bits, a, b);
}

Value Not(const Value& a) { return ISub(Value::Exact(-1, a.width), a); }
Value Any(Values conditions) {
  return std::accumulate(conditions.begin(), conditions.end(), Value::Bool(false), BitwiseOr);
}
Value All(Values conditions) {
  return std::accumulate(conditions.begin(), conditions.end(), Value::Bool(true), BitwiseAnd);
}

Value ShiftLeftLogical(const Value& base, const Value& shift) {
  const unsigned count = shift.bits & (base.width - 1);
  if (ShiftMayBeUndefined(base, shift)) return Value::Undefined(base.bits << count, base.width);
  if (!shift.exact()) return UnknownFrom(base.bits << count, base.width, base);
  return IMul(base, Value::Exact(uint64_t{1} << count, base.width));
}

Value ShiftRightLogical(const Value& base, const Value& shift) {
  const uint64_t nominal = base.bits >> (shift.bits & (base.width - 1));
  if (ShiftMayBeUndefined(base, shift)) return Value::Undefined(nominal, base.width);
  const Range x = UnsignedRange(base);
  const Range count = UnsignedRange(shift);
  return Ranged(nominal, base.width, {x.low >> count.high, x.high >> count.low}, base);
}

Value ShiftRightArithmetic(const Value& base, const Value& shift) {
  const uint64_t nominal = base.AsSigned() >> (shift.bits & (base.width - 1));
  if (ShiftMayBeUndefined(base, shift)) return Value::Undefined(nominal, base.width);
  if (!shift.exact()) return UnknownFrom(nominal, base.width, base);
  const Range x = SignedRange(base);
  return Ranged(nominal, base.width, {x.low >> shift.bits, x.high >> shift.bits}, base);
}

Value BitFieldInsert(const Value& base, const Value& insert, const Value& offset, const Value& count) {
  const uint64_t mask = FieldMask(base, offset, count);
  const uint64_t nominal = (base.bits & ~mask) | (insert.bits << (offset.bits & 63) & mask);
  if (FieldMayBeUndefined(base, offset, count)) return Value::Undefined(nominal, base.width);
  return Opaque(nominal, base.width, base, insert, offset, count);
}

Value BitFieldUExtract(const Value& base, const Value& offset, const Value& count) {
  const uint64_t nominal = (base.bits & FieldMask(base, offset, count)) >> (offset.bits & 63);
  if (FieldMayBeUndefined(base, offset, count)) return Value::Undefined(nominal, base.width);
  return Opaque(nominal, base.width, base, offset, count);
}

Value BitFieldSExtract(const Value& base, const Value& offset, const Value& count) {
  Value field = BitFieldUExtract(base, offset, count);
  if (field.bits != 0) field.bits = SignExtend(field.bits, count.bits) & WidthMask(base.width);
  return field;
}

Value BitReverse(const Value& a) { return Opaque(__builtin_bitreverse64(a.bits) >> (64 - a.width), a.width, a); }
Value BitCount(const Value& a) { return BitIndex(std::popcount(a.bits), 0, a.width, a); }
Value FindILsb(const Value& a) { return BitIndex(a.bits == 0 ? -1 : std::countr_zero(a.bits), -1, a.width - 1, a); }
Value FindUMsb(const Value& a) { return BitIndex(63 - std::countl_zero(a.bits), -1, a.width - 1, a); }
Value FindSMsb(const Value& a) { return FindUMsb(a.AsSigned() < 0 ? Not(a) : a); }

Value IEqual(const Value& a, const Value& b) {
  if (a.exact() && b.exact()) return Value::Bool(a.bits == b.bits);
  const Range x = SignedRange(a);
  const Range y = SignedRange(b);
  return x.high < y.low || y.high < x.low ? Value::Bool(false) : UnknownFrom(a.bits == b.bits, 1, a, b);
}

Value ULessThan(const Value& a, const Value& b) {
  if (a.exact() && b.exact()) return Value::Bool(a.bits < b.bits);
  return Less(a.bits < b.bits, UnsignedRange(a), UnsignedRange(b), a, b);
}

Value SLessThan(const Value& a, const Value& b) {
  if (a.exact() && b.exact()) return Value::Bool(a.AsSigned() < b.AsSigned());
  return Less(a.AsSigned() < b.AsSigned(), SignedRange(a), SignedRange(b), a, b);
}

Value INotEqual(const Value& a, const Value& b) { return Not(IEqual(a, b)); }
Value ULessThanEqual(const Value& a, const Value& b) { return Not(ULessThan(b, a)); }
Value UGreaterThan(const Value& a, const Value& b) { return ULessThan(b, a); }
Value UGreaterThanEqual(const Value& a, const Value& b) { return Not(ULessThan(a, b)); }
Value SLessThanEqual(const Value& a, const Value& b) { return Not(SLessThan(b, a)); }
Value SGreaterThan(const Value& a, const Value& b) { return SLessThan(b, a); }
Value SGreaterThanEqual(const Value& a, const Value& b) { return Not(SLessThan(a, b)); }

Value UConvert(const Value& a, unsigned width) {
  return Ranged(a.bits, width, width > a.width ? UnsignedRange(a) : SignedRange(a), a);
}

Value SConvert(const Value& a, unsigned width) { return Ranged(a.AsSigned(), width, SignedRange(a), a); }

Value IntegerDot(DotSigns signs, Values a, Values b, unsigned width) {
  Value sum = Value::Exact(0, width);
  for (size_t index = 0; index < a.size(); ++index) {
    sum = IAdd(sum, IMul(Extend(a[index], signs != DotSigns::kUnsigned, width),
                         Extend(b[index], signs == DotSigns::kSigned, width)));
  }
  return sum;
}

// Only the last addition saturates. An overflow before it, in any order, is undefined.
Value IntegerDotSaturating(DotSigns signs, Values a, Values b, const Value& accumulator) {
  const bool is_signed = signs != DotSigns::kUnsigned;
  const unsigned width = accumulator.width;
  const Range limits = is_signed ? SignedRange(Forget(accumulator)) : UnsignedRange(Forget(accumulator));
  Range sums = {0, 0};
  bool exact = accumulator.exact();
  bool overflow = false;
  for (size_t index = 0; index < a.size(); ++index) {
    const Wide x = is_signed ? Wide{a[index].AsSigned()} : Wide{a[index].bits};
    const Wide y = signs == DotSigns::kSigned ? Wide{b[index].AsSigned()} : Wide{b[index].bits};
    Wide product = 0;
    overflow = __builtin_mul_overflow(x, y, &product) || overflow;
    (product < 0 ? sums.low : sums.high) += std::clamp(product, limits.low - 1, limits.high + 1);
    exact = exact && a[index].exact() && b[index].exact();
  }
  const Wide start = is_signed ? Wide{accumulator.AsSigned()} : Wide{accumulator.bits};
  const auto nominal = static_cast<uint64_t>(std::clamp(start + sums.low + sums.high, limits.low, limits.high));
  overflow = overflow || sums.low < limits.low || sums.high > limits.high;
  return exact && !overflow ? Value::Exact(nominal, width) : Value::Undefined(nominal, width);
}

}  // namespace shrike::oracle

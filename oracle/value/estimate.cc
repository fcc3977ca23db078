#include "oracle/value/estimate.h"

#include <bit>

namespace shrike::oracle {
namespace {

constexpr uint8_t kPositive = 1;
constexpr uint8_t kNegative = 2;

// The quantum of zero, and of an atom that is not one known number.
constexpr int kAnyQuantum = 4096;
constexpr int kNoQuantum = -4096;

// Fully expanded, an expression that uses its values twice has exponentially many terms. No compiler writes them out,
// so one operation adds at most this many roundings to a term.
constexpr int kMaxRegrouping = 16;

uint8_t SignsOf(Interval range) { return (range.high > 0 ? kPositive : 0) | (range.low < 0 ? kNegative : 0); }
uint8_t Flip(uint8_t signs) { return ((signs & kPositive) << 1) | (signs >> 1); }

int QuantumOf(double number) {
  if (number == 0) return kAnyQuantum;
  const auto bits = std::bit_cast<uint64_t>(number);
  const int exponent = static_cast<int>(bits >> 52) & 2047;
  return std::max(exponent, 1) - 1075 + std::countr_zero(bits | uint64_t{1} << 52);
}

uint8_t CoarserAccuracy(uint8_t a, uint8_t b) { return a == 0 || b == 0 ? std::max(a, b) : std::min(a, b); }
uint16_t SaturateRoundings(int count) { return std::min(count, 0xffff); }
uint8_t SaturateTerms(int count) { return std::min(count, 0xff); }

}  // namespace

Estimate Estimate::Atom(Interval range) {
  const double magnitude = Magnitude(range);
  return {range,
          {.magnitude = magnitude,
           .reach = std::max(magnitude, 1.0),
           .quantum = static_cast<int16_t>(IsPoint(range) ? QuantumOf(range.low) : kNoQuantum),
           .terms = 1,
           .signs = SignsOf(range)}};
}

Estimate Estimate::Of(const Value& value) {
  if (value.polynomial.terms != 0) return {value.range, value.polynomial};
  return Atom(value.FloatBounds());
}

Interval Estimate::Bounds() const {
  if (polynomial.accuracy == 0) return range;
  const double first_order = polynomial.roundings * PowerOfTwo(-polynomial.accuracy);
  if (first_order > 0.5) return {-HUGE_VAL, HUGE_VAL};
  // At least (1 + u)^n - 1, with room for the roundings of our own doubles.
  const double relative = first_order * (1 + first_order + 0x1p-20);
  const FloatFormat format = FormatOfWidth(polynomial.accuracy <= 11 ? 16 : polynomial.accuracy <= 24 ? 32 : 64);
  const double underflow = (polynomial.flushes ? format.min_normal : format.min_denormal) * polynomial.reach *
                           (polynomial.roundings + polynomial.terms);
  Interval bounds = Widen(range, polynomial.magnitude * relative + underflow);
  if (polynomial.signs == kPositive) bounds.low = std::max(bounds.low, 0.0);
  if (polynomial.signs == kNegative) bounds.high = std::min(bounds.high, 0.0);
  return bounds;
}

bool Estimate::NeverRounds(const FloatFormat& format, int least_exponent, bool single_operation) const {
  if (polynomial.magnitude == 0) return true;
  if (polynomial.accuracy != 0 || polynomial.quantum == kNoQuantum) return false;
  // A single operation has no partial results.
  const double largest = single_operation ? Magnitude(range) : polynomial.magnitude;
  const int least = polynomial.quantum - (single_operation ? 0 : std::ilogb(polynomial.reach));
  return least >= least_exponent && (largest == 0 || std::ilogb(largest) < polynomial.quantum + format.precision);
}

Value Estimate::ToValue(uint64_t nominal, unsigned width) const {
  Value value = Value::Exact(nominal, width);
  const bool exact = polynomial.accuracy == 0 && IsPoint(range) && range.low != 0;
  if (!exact) value.kind = Value::Kind::kFloatRange;
  if (!exact || !atomic()) value.range = range;
  if (!atomic()) value.polynomial = polynomial;
  return value;
}

Estimate operator+(const Estimate& a, const Estimate& b) {
  const Polynomial& p = a.polynomial;
  const Polynomial& q = b.polynomial;
  const double magnitude = p.magnitude + q.magnitude;
  return {{a.range.low + b.range.low, a.range.high + b.range.high},
          {.magnitude = magnitude,
           .reach = std::max({p.reach, q.reach, magnitude}),
           .roundings = SaturateRoundings(std::max(p.roundings + std::min<int>(q.terms, kMaxRegrouping),
                                                   q.roundings + std::min<int>(p.terms, kMaxRegrouping))),
           .quantum = std::min(p.quantum, q.quantum),
           .terms = SaturateTerms(p.terms + q.terms),
           .accuracy = CoarserAccuracy(p.accuracy, q.accuracy),
           .flushes = p.flushes || q.flushes,
           .widened = p.widened || q.widened,
           .signs = static_cast<uint8_t>(p.signs | q.signs)}};
}

Estimate operator*(const Estimate& a, const Estimate& b) {
  const Polynomial& p = a.polynomial;
  const Polynomial& q = b.polynomial;
  if (p.magnitude == 0 || q.magnitude == 0) {
    return {{}, {.reach = p.reach * q.reach, .roundings = 1, .quantum = kAnyQuantum, .terms = 1}};
  }
  const auto [low, high] = std::minmax(
      {a.range.low * b.range.low, a.range.low * b.range.high, a.range.high * b.range.low, a.range.high * b.range.high});
  const int cross_sums = std::min((p.terms - 1) * (q.terms - 1), kMaxRegrouping);
  const bool known = p.quantum != kNoQuantum && q.quantum != kNoQuantum;
  return {
      {low, high},
      {.magnitude = std::max(p.magnitude * q.magnitude, FormatOfWidth(64).min_denormal),
       .reach = p.reach * q.reach,
       .roundings = SaturateRoundings(p.roundings + q.roundings + 1 + cross_sums),
       .quantum = static_cast<int16_t>(known ? std::clamp(p.quantum + q.quantum, kNoQuantum, kAnyQuantum) : kNoQuantum),
       .terms = SaturateTerms(p.terms * q.terms),
       .accuracy = CoarserAccuracy(p.accuracy, q.accuracy),
       .flushes = p.flushes || q.flushes,
       .widened = p.widened || q.widened,
       .signs = static_cast<uint8_t>(((p.signs & kPositive) != 0 ? q.signs : 0) |
                                     ((p.signs & kNegative) != 0 ? Flip(q.signs) : 0))}};
}

Estimate operator-(const Estimate& a) {
  Estimate negated = {{-a.range.high, -a.range.low}, a.polynomial};
  negated.polynomial.signs = Flip(a.polynomial.signs);
  return negated;
}

Estimate Either(const Estimate& a, const Estimate& b, Interval bounds) {
  Estimate either = Estimate::Atom(bounds);
  Polynomial& merged = either.polynomial;
  for (const Polynomial& side : {a.polynomial, b.polynomial}) {
    if (side.roundings == 0) continue;
    merged.magnitude = std::max(merged.magnitude, side.magnitude);
    merged.reach = std::max(merged.reach, side.reach);
    merged.roundings = std::max(merged.roundings, side.roundings);
    merged.quantum = std::min(merged.quantum, side.quantum);
    merged.terms = std::max(merged.terms, side.terms);
    merged.widened = merged.widened || side.widened;
  }
  return either;
}

}  // namespace shrike::oracle

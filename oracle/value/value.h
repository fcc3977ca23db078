// A tracked scalar: the bits that this run computed, and what any other correct run may compute in their place.
//
// Values carry no type. A bitcast that keeps the width is a copy, and an operation that meets the other type's bounds
// (integer arithmetic on a bounded float, say) takes the operand as unknown. docs/precision.md gives the model.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "oracle/value/bits.h"

namespace shrike::oracle {

// A closed range of real numbers. If it holds zero, it holds both signs of it.
struct Interval {
  double low = 0;
  double high = 0;

  bool Contains(double number) const { return low <= number && number <= high; }
  bool operator==(const Interval&) const = default;
};

// A float as a sum of products, which a compiler may regroup with the arithmetic that uses it. Only oracle/value
// looks inside.
struct Polynomial {
  // The sum of the terms' magnitudes.
  double magnitude = 0;
  // At least 1, and at least every partial product.
  double reach = 0;
  // The most roundings that any order puts a term through.
  uint16_t roundings = 0;
  // Every term is a multiple of 2^quantum.
  int16_t quantum = 0;
  // 0 if the value is not the result of arithmetic that may be regrouped. Saturates.
  uint8_t terms = 0;
  // Each rounding costs magnitude * 2^-accuracy, beyond Value::range. 0 if the range already holds every result.
  uint8_t accuracy = 0;
  bool flushes : 1 = false;
  // Some of the arithmetic was done in a narrower format, to which a compiler may return it.
  bool widened : 1 = false;
  // Bit 0: a term may be positive. Bit 1: a term may be negative.
  uint8_t signs = 0;

  bool operator==(const Polynomial&) const = default;
};

struct Value {
  enum class Kind : uint8_t {
    kExact,         // The nominal bits and no others.
    kFloatRange,    // A finite float within FloatBounds(). A zero of either sign is the range [0, 0].
    kIntegerRange,  // An integer within `range`, when read as signed.
    kNan,           // Any NaN. Arises only where float controls preserve NaNs.
    kOverflow,      // The infinity, or the largest finite float, of the nominal sign. Likewise.
    kUnknown,
  };

  // The nominal value, zero-extended. A Boolean is 0 or 1.
  uint64_t bits = 0;
  uint8_t width = 32;
  Kind kind = Kind::kExact;
  // May come from an undefined value or operation. Implies kUnknown.
  bool undefined = false;
  // Is undefined for certain, and so freely that no bounds hold it. Implies `undefined`. Moves keep this, and of the
  // operations only those that cannot hide an operand, such as adding a defined number.
  bool arbitrary = false;
  // May come from testing a NaN or an infinity that the compiler may assume away. SPIR-V calls such a result poison: it
  // need not act as either true or false, so even `poison || true` is unknown. Implies kUnknown.
  bool poison = false;
  // Is no denormal, even where its range holds some.
  bool flushed = false;
  // If not 0, `polynomial` is not this value's own, but is carried through operations on bits (see detour.h). This is
  // then its count of terms, and `range` holds the magnitudes at which it applies again.
  uint8_t latent_terms = 0;
  Interval range;
  Polynomial polynomial;

  static Value Exact(uint64_t bits, unsigned width) { return Make(bits, width, Kind::kExact, false); }
  static Value Bool(bool truth) { return Exact(truth ? 1 : 0, 1); }
  static Value Unknown(uint64_t nominal, unsigned width) { return Make(nominal, width, Kind::kUnknown, false); }
  static Value Undefined(uint64_t garbage, unsigned width) { return Make(garbage, width, Kind::kUnknown, true); }
  static Value Arbitrary(uint64_t garbage, unsigned width) {
    Value value = Undefined(garbage, width);
    value.arbitrary = true;
    return value;
  }
  // Exactly the float nearest to `number`.
  static Value Float(double number, unsigned width) { return Exact(EncodeFloat(number, width), width); }
  // A float within `bounds`, which are widened to hold the nominal value. Unknown if they are not finite.
  static Value BoundedFloat(uint64_t nominal, unsigned width, Interval bounds);
  // An integer in [low, high], read as signed. Exact if they meet; unknown if they pass the width or 2^52.
  static Value BoundedInteger(uint64_t nominal, unsigned width, int64_t low, int64_t high);

  bool exact() const { return kind == Kind::kExact; }
  bool unknown() const { return kind == Kind::kUnknown; }
  // Leaves a result without bounds, even where every value of its type would give the result some.
  bool spreads() const { return undefined || poison; }
  // Exact, and no sum or product that later arithmetic may be regrouped with.
  bool plain() const { return exact() && polynomial.terms == 0; }
  // Has a polynomial, or carries one.
  bool from_arithmetic() const { return polynomial.roundings != 0; }
  // Exact(bits, width) restores the value. Memory must keep any other value whole: a compiler can regroup even an exact
  // sum across a store and a load.
  bool only_bits() const { return exact() && !from_arithmetic(); }

  int64_t AsSigned() const { return SignExtend(bits, width); }
  double AsFloat() const { return DecodeFloat(bits, width); }

  // Every float that the value may be, or [-infinity, infinity] if it may be other than finite.
  Interval FloatBounds() const;
  // Every integer that the value may be, read as signed. 64-bit ends are rounded.
  Interval IntegerBounds() const;

  // Whether a correct run may produce `actual`.
  bool Admits(uint64_t actual) const;
  // Exact, or of relative width under 2^-8, or of absolute width at most 2^-9.
  bool UsefullyBounded() const;
  // What Admits takes, for a person: "0x3f800000 (1)", "[0.99, 1.01]".
  std::string Describe() const;

  bool operator==(const Value&) const = default;

 private:
  static Value Make(uint64_t bits, unsigned width, Kind kind, bool undefined) {
    return {
        .bits = bits & WidthMask(width), .width = static_cast<uint8_t>(width), .kind = kind, .undefined = undefined};
  }
};

using Values = std::span<const Value>;

// An unknown result, which is undefined or poison if an operand is.
template <typename... Operands>
Value UnknownFrom(uint64_t nominal, unsigned width, const Operands&... operands) {
  Value value = (operands.undefined || ...) ? Value::Undefined(nominal, width) : Value::Unknown(nominal, width);
  value.poison = (operands.poison || ...);
  return value;
}

// The same nominal value, with nothing else known. It stays undefined or poison if it was.
inline Value Forget(const Value& value) { return UnknownFrom(value.bits, value.width, value); }

// Whether exactly one operand is undefined, and that one arbitrary. Two undefined operands may cancel.
inline bool HasOneArbitrary(const Value& a, const Value& b) {
  return a.undefined != b.undefined && (a.arbitrary || b.arbitrary);
}

// How to read two different exact values when bounding both. kBits is for untyped values: it follows a side that is
// already bounded, and otherwise gives up.
enum class Reading : uint8_t { kBits, kInteger, kFloat };

// The nominal value of `taken`, with bounds that hold `other` too.
Value Hull(const Value& taken, const Value& other, Reading reading);
// An undecided condition gives the hull of both sides.
Value Select(const Value& condition, const Value& if_true, const Value& if_false, Reading reading);

// A bitcast between vectors of equal total size. The first component holds the lowest bits.
void Bitcast(Values from, unsigned to_width, std::span<Value> to);

}  // namespace shrike::oracle

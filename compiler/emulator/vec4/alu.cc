// Each opcode is a function on the host's types, which say how its operands and its result are read as bits.
#include "compiler/emulator/vec4/alu.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <utility>

#include "runtime/base/error.h"

namespace shrike::vec4 {
namespace {

constexpr uint32_t kSign = 0x80000000;
constexpr uint32_t kQuietNan = 0x7fc00000;
constexpr float kBelowOne = 0x1.fffffep-1F;

uint32_t BitsOf(float value) { return std::isnan(value) ? kQuietNan : std::bit_cast<uint32_t>(value); }
uint32_t BitsOf(double value) { return BitsOf(static_cast<float>(value)); }
uint32_t BitsOf(std::integral auto value) { return static_cast<uint32_t>(value); }

// Rounds value + error toward zero, where the error is too small to show in a double.
float Chop(double value, double error = 0) {
  const auto nearest = static_cast<float>(value);
  const bool too_far = nearest == value ? std::copysign(1.0, value) * error < 0 : std::abs(nearest) > std::abs(value);
  return too_far ? std::nextafter(nearest, 0.0F) : nearest;
}

// The product is exact in a double, and Knuth's two-sum gives what the sum loses.
float FmaTowardZero(float a, float b, float c) {
  const double product = double{a} * b;
  const double sum = product + c;
  const double taken = sum - product;
  return Chop(sum, (product - (sum - taken)) + (c - taken));
}

float Least(float a, float b) { return std::isnan(b) || a < b || (a == b && std::signbit(a)) ? a : b; }

template <typename Integer>
Integer Truncate(float value) {
  using Limits = std::numeric_limits<Integer>;
  return std::isnan(value) ? 0 : static_cast<Integer>(std::clamp<double>(value, Limits::min(), Limits::max()));
}

// Counts in units of the half's last place, so a carry runs into the exponent by itself.
uint32_t ToHalf(float value, bool toward_zero) {
  if (std::isnan(value)) return 0x7e00;
  const uint32_t sign = std::signbit(value) ? 0x8000 : 0;
  if (std::isinf(value)) return sign | 0x7c00;
  const int exponent = std::max(std::ilogb(value), -14);
  const double units = std::ldexp(double{std::abs(value)}, 10 - exponent);
  const int bits = (exponent + 14) * 1024 + static_cast<int>(toward_zero ? units : std::nearbyint(units));
  return sign | std::min(bits, toward_zero ? 0x7bff : 0x7c00);
}

float FromHalf(uint32_t half) {
  const int exponent = half >> 10 & 31;
  const auto fraction = static_cast<float>(half & 1023);
  const float size = exponent == 31  ? (fraction == 0 ? INFINITY : NAN)
                     : exponent == 0 ? std::ldexp(fraction, -24)
                                     : std::ldexp(1024 + fraction, exponent - 25);
  return (half & 0x8000) != 0 ? -size : size;
}

std::pair<float, int> SplitExponent(float value) {
  int exponent = 0;
  const float significand = std::isfinite(value) ? std::frexp(value, &exponent) : value;
  return {significand, exponent};
}

uint32_t FieldMask(uint32_t start, uint32_t width) { return ((uint64_t{1} << std::min(width, 32U)) - 1) << start % 32; }
uint32_t UnsignedField(uint32_t a, uint32_t start, uint32_t width) {
  return (a & FieldMask(start, width)) >> start % 32;
}

uint32_t SignedField(uint32_t a, uint32_t start, uint32_t width) {
  const uint32_t top = std::bit_floor(UnsignedField(~0U, start, width));
  return (UnsignedField(a, start, width) ^ top) - top;
}

// The lanes of one instruction, to which a function is applied.
class Applier {
 public:
  Applier(const Operands& operands, uint32_t width, Lanes& result) : in_(operands), width_(width), out_(result) {}

  template <typename Function>
  void operator()(Function function) const {
    Apply(function, &Function::operator());
  }

 private:
  template <typename Function, typename Returned, typename... Taken>
  void Apply(Function function, Returned (Function::*)(Taken...) const) const {
    [&]<size_t... kPosition>(std::index_sequence<kPosition...>) {
      for (uint32_t lane = 0; lane < width_; ++lane)
        out_[lane] = BitsOf(function(std::bit_cast<Taken>(in_[kPosition][lane])...));
    }(std::index_sequence_for<Taken...>());
  }

  const Operands& in_;
  uint32_t width_;
  Lanes& out_;
};

using F = float;
using I = int32_t;
using U = uint32_t;

// Each family hands the opcodes that it lacks to the next.
void Compare(Opcode opcode, const Applier& apply) {
  using enum Opcode;
  // clang-format off
  switch (opcode) {
    case kFeq: return apply([](F a, F b) { return a == b; });
    case kFne: return apply([](F a, F b) { return a != b; });
    case kFlt: return apply([](F a, F b) { return a < b; });
    case kFge: return apply([](F a, F b) { return a >= b; });
    case kIeq: return apply([](I a, I b) { return a == b; });
    case kIne: return apply([](I a, I b) { return a != b; });
    case kIlt: return apply([](I a, I b) { return a < b; });
    case kIge: return apply([](I a, I b) { return a >= b; });
    case kUlt: return apply([](U a, U b) { return a < b; });
    case kUge: return apply([](U a, U b) { return a >= b; });
    default: SHRIKE_FAIL("opcode {} is not arithmetic", std::to_underlying(opcode));
  }
  // clang-format on
}

void ComputeFloats(Opcode opcode, const Applier& apply) {
  using enum Opcode;
  // clang-format off
  switch (opcode) {
    case kFadd: return apply([](F a, F b) { return a + b; });
    case kFmul: return apply([](F a, F b) { return a * b; });
    case kFma: return apply([](F a, F b, F c) { return std::fma(a, b, c); });
    case kFmaz: return apply([](F a, F b, F c) { return FmaTowardZero(a, b, c); });
    case kFmin: return apply([](F a, F b) { return Least(a, b); });
    case kFmax: return apply([](F a, F b) { return -Least(-a, -b); });
    case kFloor: return apply([](F a) { return std::floor(a); });
    case kCeil: return apply([](F a) { return std::ceil(a); });
    case kTrunc: return apply([](F a) { return std::trunc(a); });
    case kRound: return apply([](F a) { return std::nearbyint(a); });
    case kFract: return apply([](F a) { return std::min(a - std::floor(a), kBelowOne); });
    case kScale: return apply([](F a, I b) { return std::ldexp(a, b); });
    case kMant: return apply([](F a) { return SplitExponent(a).first; });
    case kExpo: return apply([](F a) { return SplitExponent(a).second; });
    case kRcp: return apply([](F a) { return 1 / a; });
    case kRsq: return apply([](F a) { return 1 / std::sqrt(double{a}); });
    case kSqrt: return apply([](F a) { return std::sqrt(a); });
    case kExp2: return apply([](F a) { return std::exp2(double{a}); });
    case kLog2: return apply([](F a) { return std::log2(double{a}); });
    case kSin: return apply([](F a) { return std::sin(double{a}); });
    case kCos: return apply([](F a) { return std::cos(double{a}); });
    case kI2f: return apply([](I a) { return static_cast<F>(a); });
    case kI2fz: return apply([](I a) { return Chop(a); });
    case kU2f: return apply([](U a) { return static_cast<F>(a); });
    case kU2fz: return apply([](U a) { return Chop(a); });
    case kF2i: return apply([](F a) { return Truncate<I>(a); });
    case kF2u: return apply([](F a) { return Truncate<U>(a); });
    case kF2h: return apply([](F a) { return ToHalf(a, /*toward_zero=*/false); });
    case kF2hz: return apply([](F a) { return ToHalf(a, /*toward_zero=*/true); });
    case kH2f: return apply([](U a) { return FromHalf(a); });
    default: return Compare(opcode, apply);
  }
  // clang-format on
}

void ComputeBits(Opcode opcode, const Applier& apply) {
  using enum Opcode;
  // clang-format off
  switch (opcode) {
    case kMov: return apply([](U a) { return a; });
    case kSel: return apply([](U a, U b, U c) { return a != 0 ? b : c; });
    case kIadd: return apply([](U a, U b) { return a + b; });
    case kImul: return apply([](U a, U b) { return a * b; });
    case kImulh: return apply([](I a, I b) { return int64_t{a} * b >> 32; });
    case kUmulh: return apply([](U a, U b) { return uint64_t{a} * b >> 32; });
    case kImin: return apply([](I a, I b) { return std::min(a, b); });
    case kImax: return apply([](I a, I b) { return std::max(a, b); });
    case kUmin: return apply([](U a, U b) { return std::min(a, b); });
    case kUmax: return apply([](U a, U b) { return std::max(a, b); });
    case kAnd: return apply([](U a, U b) { return a & b; });
    case kOr: return apply([](U a, U b) { return a | b; });
    case kXor: return apply([](U a, U b) { return a ^ b; });
    case kShl: return apply([](U a, U b) { return a << b % 32; });
    case kShr: return apply([](U a, U b) { return a >> b % 32; });
    case kSar: return apply([](I a, U b) { return a >> b % 32; });
    case kUbfe: return apply([](U a, U b, U c) { return UnsignedField(a, b, c); });
    case kIbfe: return apply([](U a, U b, U c) { return SignedField(a, b, c); });
    case kBfi: return apply([](U a, U b, U c, U d) { return a ^ ((a ^ b << c % 32) & FieldMask(c, d)); });
    case kCount: return apply([](U a) { return std::popcount(a); });
    case kReverse: return apply([](U a) { return __builtin_bitreverse32(a); });
    case kLsb: return apply([](U a) { return a == 0 ? -1 : std::countr_zero(a); });
    case kUmsb: return apply([](U a) { return 31 - std::countl_zero(a); });
    case kImsb: return apply([](U a) { return 31 - std::countl_zero(a >= kSign ? ~a : a); });
    default: return ComputeFloats(opcode, apply);
  }
  // clang-format on
}

}  // namespace

void Compute(Opcode opcode, const Operands& operands, uint32_t width, Lanes& result) {
  ComputeBits(opcode, {operands, width, result});
}

uint32_t Compute(Opcode opcode, uint32_t a, uint32_t b, uint32_t c) {
  Lanes result;
  Compute(opcode, {{{a}, {b}, {c}}}, 1, result);
  return result[0];
}

void ApplyModifiers(const Source& source, Kind kind, Lanes& values) {
  const auto negated = [kind](uint32_t value) { return kind == Kind::kFloat ? value ^ kSign : -value; };
  for (uint32_t& value : values) {
    if (source.absolute && value >= kSign) value = negated(value);
    if (source.negate) value = negated(value);
  }
}

void Saturate(Lanes& values) {
  for (uint32_t& value : values) {
    const auto number = std::bit_cast<float>(value);
    value = BitsOf(number > 0 ? std::min(number, 1.0F) : 0.0F);
  }
}

}  // namespace shrike::vec4

// Float operations and conversions of the vector ALU. Transcendentals are computed in a wider type and rounded once.
#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "compiler/emulator/core/float_rules.h"
#include "compiler/emulator/core/half.h"
#include "compiler/emulator/core/lanewise.h"
#include "compiler/emulator/core/semantics.h"

namespace shrike::emulator {
namespace {

using enum isa::Opcode;
using isa::Opcode;

Semantics Row(VectorKernel kernel, uint8_t quirks = 0) {
  return {.execute = ExecuteVectorAlu, .kernel = kernel, .quirks = quirks};
}

// A kernel whose sources and result are all T, for a function of one to three values.
template <typename T, typename Function>
VectorKernel OfOneType(Function function) {
  if constexpr (std::is_invocable_v<Function, double>) {
    return Lanewise<T, T>(function);
  } else if constexpr (std::is_invocable_v<Function, double, double>) {
    return Lanewise<T, T, T>(function);
  } else {
    return Lanewise<T, T, T, T>(function);
  }
}

// Defines an operation at 16 and 32 bits, or at 64 too.
class Definer {
 public:
  explicit Definer(SemanticsTable& table) : table_(table) {}

  template <typename Function>
  void operator()(Opcode f16, Opcode f32, Function function, uint8_t quirks = 0) const {
    table_[f16] = Row(OfOneType<Half>(function), quirks & ~kAlwaysFlushes);
    table_[f32] = Row(OfOneType<float>(function), quirks);
  }

  template <typename Function>
  void operator()(Opcode f16, Opcode f32, Opcode f64, Function function, uint8_t quirks = 0) const {
    (*this)(f16, f32, function, quirks);
    table_[f64] = Row(OfOneType<double>(function), quirks & ~kAlwaysFlushes);
  }

 private:
  SemanticsTable& table_;
};

template <typename Real>
Real Median(Real a, Real b, Real c) {
  if (std::isnan(a) || std::isnan(b) || std::isnan(c)) return Minimum(Minimum(a, b), c);
  return Maximum(Minimum(a, b), Minimum(Maximum(a, b), c));
}

// The reduction to a quarter turn is exact, so the zeros are too.
double SineOfTurns(double turns) {
  const double near = std::remainder(turns, 1.0);
  return std::sin(2 * std::numbers::pi * (std::abs(near) > 0.25 ? std::copysign(0.5, near) - near : near));
}

double CosineOfTurns(double turns) { return SineOfTurns(0.25 - std::abs(std::remainder(turns, 1.0))); }

template <typename Real>
Real Fraction(Real value, Real below_one) {
  return std::min(value - std::floor(value), below_one);
}

template <typename Real>
Real Mantissa(Real value) {
  int exponent = 0;
  return std::frexp(value, &exponent);
}

int32_t Exponent(double value) { return std::isfinite(value) && value != 0 ? std::ilogb(value) + 1 : 0; }

template <typename Integer>
Integer Truncate(double value) {
  return std::isnan(value) ? 0 : Saturate<Integer>(value);
}

// The host's own unsigned conversion subtracts a bias, which gives -0 when rounding down.
double FromUnsigned(uint32_t value) { return static_cast<int32_t>(value) + (value >> 31 != 0 ? 0x1p32 : 0); }

uint32_t Normalize(double value, double least, double scale) {
  return Truncate<int32_t>(std::nearbyint(std::clamp(value, least, 1.0) * scale)) & 0xffff;
}

void DefineArithmetic(SemanticsTable& table) {
  const Definer define(table);
  define(kVAddF16, kVAddF32, kVAddF64, [](auto a, auto b) { return a + b; }, kRounds);
  define(kVSubF16, kVSubF32, [](auto a, auto b) { return a - b; }, kRounds);
  define(kVSubrevF16, kVSubrevF32, [](auto a, auto b) { return b - a; }, kRounds);
  define(kVMulF16, kVMulF32, kVMulF64, [](auto a, auto b) { return a * b; }, kRounds);
  define(kVFmaF16, kVFmaF32, kVFmaF64, [](auto a, auto b, auto c) { return std::fma(a, b, c); }, kRounds);
  table[kVFmacF16] = table[kVFmamkF16] = table[kVFmaakF16] = table[kVFmaF16];
  table[kVFmacF32] = table[kVFmamkF32] = table[kVFmaakF32] = table[kVFmaF32];
  table[kVMulLegacyF32] = Row(OfOneType<float>([](auto a, auto b) { return a == 0 || b == 0 ? 0 : a * b; }), kRounds);
  define(kVMinF16, kVMinF32, kVMinF64, [](auto a, auto b) { return Minimum(a, b); });
  define(kVMaxF16, kVMaxF32, kVMaxF64, [](auto a, auto b) { return Maximum(a, b); });
  define(kVMin3F16, kVMin3F32, [](auto a, auto b, auto c) { return Minimum(Minimum(a, b), c); });
  define(kVMax3F16, kVMax3F32, [](auto a, auto b, auto c) { return Maximum(Maximum(a, b), c); });
  define(kVMed3F16, kVMed3F32, [](auto a, auto b, auto c) { return Median(a, b, c); });
}

void DefineParts(SemanticsTable& table) {
  const Definer define(table);
  define(kVTruncF16, kVTruncF32, kVTruncF64, [](auto a) { return std::trunc(a); });
  define(kVCeilF16, kVCeilF32, kVCeilF64, [](auto a) { return std::ceil(a); });
  define(kVFloorF16, kVFloorF32, kVFloorF64, [](auto a) { return std::floor(a); });
  define(kVRndneF16, kVRndneF32, kVRndneF64, [](auto a) { return std::nearbyint(a); });
  table[kVFractF16] = Row(Lanewise<Half, Half>([](double a) { return Fraction(a, 1 - 0x1p-11); }), kRounds);
  table[kVFractF32] = Row(Lanewise<float, float>([](float a) { return Fraction(a, 1 - 0x1p-24F); }), kRounds);
  table[kVFractF64] = Row(Lanewise<double, double>([](double a) { return Fraction(a, 1 - 0x1p-53); }), kRounds);
  define(kVFrexpMantF16, kVFrexpMantF32, kVFrexpMantF64, [](auto a) { return Mantissa(a); });
  constexpr auto kExponent = [](double a) { return Exponent(a); };
  table[kVFrexpExpI16F16] = Row(Lanewise<int16_t, Half>(kExponent));
  table[kVFrexpExpI32F32] = Row(Lanewise<int32_t, float>(kExponent));
  table[kVFrexpExpI32F64] = Row(Lanewise<int32_t, double>(kExponent));
  constexpr auto kScale = [](auto a, int exponent) { return std::ldexp(a, exponent); };
  table[kVLdexpF16] = Row(Lanewise<Half, Half, int16_t>(kScale), kRounds);
  table[kVLdexpF32] = Row(Lanewise<float, float, int32_t>(kScale), kRounds);
  table[kVLdexpF64] = Row(Lanewise<double, double, int32_t>(kScale), kRounds);
}

void DefineTranscendentals(SemanticsTable& table) {
  const Definer define(table);
  define(kVRcpF16, kVRcpF32, kVRcpF64, [](auto a) { return 1 / a; }, kAlwaysFlushes);
  table[kVRcpIflagF32] = table[kVRcpF32];
  define(kVSqrtF16, kVSqrtF32, kVSqrtF64, [](auto a) { return std::sqrt(a); }, kAlwaysFlushes);
  define(kVRsqF16, kVRsqF32, [](double a) { return 1 / std::sqrt(a); }, kAlwaysFlushes);
  table[kVRsqF64] = Row(Lanewise<double, double>([](long double a) { return 1 / std::sqrt(a); }));
  define(kVExpF16, kVExpF32, [](double a) { return std::exp2(a); }, kAlwaysFlushes);
  define(kVLogF16, kVLogF32, [](double a) { return std::log2(a); }, kAlwaysFlushes);
  define(kVSinF16, kVSinF32, [](double a) { return SineOfTurns(a); });
  define(kVCosF16, kVCosF32, [](double a) { return CosineOfTurns(a); });
}

template <typename To, typename From>
Semantics ToFloat() {
  return Row(Lanewise<To, From>([](double a) { return a; }), kRounds);
}

template <typename To, typename From>
Semantics ToInteger() {
  return Row(Lanewise<To, From>([](double a) { return Truncate<To>(a); }));
}

template <uint32_t kByte>
Semantics ByteToFloat() {
  return Row(Lanewise<float, int32_t>([](int32_t a) -> float { return a >> 8 * kByte & 0xff; }));
}

void DefineConversions(SemanticsTable& table) {
  constexpr auto kFromUnsigned = [](uint32_t a) { return FromUnsigned(a); };
  table[kVCvtF32U32] = Row(Lanewise<float, uint32_t>(kFromUnsigned), kRounds);
  table[kVCvtF64U32] = Row(Lanewise<double, uint32_t>(kFromUnsigned));
  table[kVCvtF16U16] = Row(Lanewise<Half, uint16_t>(kFromUnsigned), kRounds);
  table[kVCvtF32I32] = ToFloat<float, int32_t>();
  table[kVCvtF64I32] = ToFloat<double, int32_t>();
  table[kVCvtF16I16] = ToFloat<Half, int16_t>();
  table[kVCvtF16F32] = ToFloat<Half, float>();
  table[kVCvtF32F16] = ToFloat<float, Half>();
  table[kVCvtF32F64] = ToFloat<float, double>();
  table[kVCvtF64F32] = ToFloat<double, float>();
  table[kVCvtI32F32] = ToInteger<int32_t, float>();
  table[kVCvtU32F32] = ToInteger<uint32_t, float>();
  table[kVCvtI32F64] = ToInteger<int32_t, double>();
  table[kVCvtU32F64] = ToInteger<uint32_t, double>();
  table[kVCvtI16F16] = ToInteger<int16_t, Half>();
  table[kVCvtU16F16] = ToInteger<uint16_t, Half>();
  table[kVCvtF32Ubyte0] = ByteToFloat<0>();
  table[kVCvtF32Ubyte1] = ByteToFloat<1>();
  table[kVCvtF32Ubyte2] = ByteToFloat<2>();
  table[kVCvtF32Ubyte3] = ByteToFloat<3>();
}

void DefinePacking(SemanticsTable& table) {
  table[kVPackB32F16] = Row(LanewiseAsDeclared([](uint16_t a, uint32_t b) { return a | b << 16; }));
  table[kVPackB32F16].spread = Bitwise();
  constexpr auto kHalves = [](float a, float b) {
    return DoubleToHalfTowardZero(a) | uint32_t{DoubleToHalfTowardZero(b)} << 16;
  };
  constexpr auto kSnorms = [](float a, float b) { return Normalize(a, -1, 32767) | Normalize(b, -1, 32767) << 16; };
  constexpr auto kUnorms = [](float a, float b) { return Normalize(a, 0, 65535) | Normalize(b, 0, 65535) << 16; };
  table[kVCvtPkrtzF16F32] = Row(LanewiseAsDeclared(kHalves), kTwoHalves);
  table[kVCvtPknormI16F32] = Row(LanewiseAsDeclared(kSnorms));
  table[kVCvtPknormU16F32] = Row(LanewiseAsDeclared(kUnorms));
}

}  // namespace

void DefineFloatOps(SemanticsTable& table) {
  for (const auto family : {DefineArithmetic, DefineParts, DefineTranscendentals, DefineConversions, DefinePacking}) {
    family(table);
  }
}

}  // namespace shrike::emulator

// Each function follows the formula from which Vulkan derives its precision. Where that formula cancels near zero, a
// Taylor series takes over, so that the result keeps its relative accuracy.
#include "compiler/spirv/transcendental.h"

#include <array>
#include <numbers>
#include <ranges>
#include <span>

namespace shrike::spirv {
namespace {

using ir::Value;
using std::numbers::pi;

// Below this magnitude, the first term that each series omits is under 2^-24 of the result.
constexpr double kSeriesLimit = 0.125;

// The coefficients of x^3, x^5 and so on.
constexpr std::array kSinhSeries = {1.0 / 6, 1.0 / 120};
constexpr std::array kTanhSeries = {-1.0 / 3, 2.0 / 15, -17.0 / 315};
constexpr std::array kAsinhSeries = {-1.0 / 6, 3.0 / 40, -15.0 / 336};
constexpr std::array kAtanhSeries = {1.0 / 3, 1.0 / 5, 1.0 / 7};
// (atan(x) / x - 1) / x^2, interpolated at eight Chebyshev nodes of x^2 in [0, 1]. atan's relative error is below
// 2^-23.
constexpr std::array kAtanPolynomial = {-0.333333231,  0.199986812,  -0.142570449,  0.108657591,
                                        -0.0800968172, 0.0489143216, -0.0200267477, 0.00386673892};

// x * (1 + c0 x^2 + c1 x^4 + ...), by Horner's rule.
Value OddPolynomial(const Alu& alu, Value x, std::span<const double> coefficients) {
  const Value square = alu.Fmul(x, x);
  Value sum = alu.Float(coefficients.back(), 32);
  for (const double coefficient : coefficients | std::views::reverse | std::views::drop(1)) {
    sum = alu.Ffma(sum, square, coefficient);
  }
  return alu.Fmul(x, alu.Ffma(sum, square, 1.0));
}

Value SeriesNearZero(const Alu& alu, Value x, std::span<const double> series, Value elsewhere) {
  return alu.Bcsel(alu.Flt(alu.Fabs(x), kSeriesLimit), OddPolynomial(alu, x, series), elsewhere);
}

Value WithSignOf(const Alu& alu, Value magnitude, Value x) {
  return alu.Bcsel(alu.Flt(x, 0.0), alu.Fneg(magnitude), magnitude);
}

// The angle of (run, rise) in the first quadrant, reduced to the first octant.
Value QuadrantAngle(const Alu& alu, Value rise, Value run) {
  const Value angle = OddPolynomial(alu, alu.Fdiv(alu.Fmin(rise, run), alu.Fmax(rise, run)), kAtanPolynomial);
  return alu.Bcsel(alu.Flt(run, rise), alu.Fsub(pi / 2, angle), angle);
}

// sqrt(1 - x^2), with one rounding under the root.
Value OtherLeg(const Alu& alu, Value x) { return alu.Fsqrt(alu.Exact().Ffma(alu.Fneg(x), x, 1.0)); }

}  // namespace

Value Exp(const Alu& alu, Value x) { return alu.Fexp2(alu.Fmul(x, std::numbers::log2e)); }
Value Log(const Alu& alu, Value x) { return alu.Fmul(alu.Flog2(x), std::numbers::ln2); }
Value Pow(const Alu& alu, Value x, Value y) { return alu.Fexp2(alu.Fmul(y, alu.Flog2(x))); }

Value Sinh(const Alu& alu, Value x) {
  return SeriesNearZero(alu, x, kSinhSeries, alu.Fmul(alu.Fsub(Exp(alu, x), Exp(alu, alu.Fneg(x))), 0.5));
}

Value Cosh(const Alu& alu, Value x) { return alu.Fmul(alu.Fadd(Exp(alu, x), Exp(alu, alu.Fneg(x))), 0.5); }

Value Tanh(const Alu& alu, Value x) {
  // exp(-2|x|) cannot overflow.
  const Value decay = alu.Fexp2(alu.Fmul(alu.Fabs(x), -2 * std::numbers::log2e));
  const Value magnitude = alu.Fdiv(alu.Fsub(1.0, decay), alu.Fadd(1.0, decay));
  return SeriesNearZero(alu, x, kTanhSeries, WithSignOf(alu, magnitude, x));
}

Value Asinh(const Alu& alu, Value x) {
  const Value magnitude = Log(alu, alu.Fadd(alu.Fabs(x), alu.Fsqrt(alu.Ffma(x, x, 1.0))));
  return SeriesNearZero(alu, x, kAsinhSeries, WithSignOf(alu, magnitude, x));
}

Value Acosh(const Alu& alu, Value x) { return Log(alu, alu.Fadd(x, alu.Fsqrt(alu.Exact().Ffma(x, x, -1.0)))); }

Value Atanh(const Alu& alu, Value x) {
  return SeriesNearZero(alu, x, kAtanhSeries, alu.Fmul(Log(alu, alu.Fdiv(alu.Fadd(1.0, x), alu.Fsub(1.0, x))), 0.5));
}

Value Tan(const Alu& alu, Value x) { return alu.Fdiv(alu.Fsin(x), alu.Fcos(x)); }
Value Asin(const Alu& alu, Value x) { return WithSignOf(alu, QuadrantAngle(alu, alu.Fabs(x), OtherLeg(alu, x)), x); }

Value Acos(const Alu& alu, Value x) {
  const Value angle = QuadrantAngle(alu, OtherLeg(alu, x), alu.Fabs(x));
  return alu.Bcsel(alu.Flt(x, 0.0), alu.Fsub(pi, angle), angle);
}

Value Atan(const Alu& alu, Value x) { return WithSignOf(alu, QuadrantAngle(alu, alu.Fabs(x), alu.Float(1, 32)), x); }

Value Atan2(const Alu& alu, Value y, Value x) {
  // The reciprocal of a divisor above 2^126 would be a denormal, which may flush.
  const Alu exact = alu.Exact();
  const Value scale = alu.Bcsel(alu.Flt(alu.Fmax(alu.Fabs(x), alu.Fabs(y)), 0x1p100), 1.0, 0.25);
  const Value angle = QuadrantAngle(alu, exact.Fmul(alu.Fabs(y), scale), exact.Fmul(alu.Fabs(x), scale));
  const Value upper = alu.Bcsel(alu.Flt(x, 0.0), alu.Fsub(pi, angle), angle);
  return alu.Bcsel(alu.Ilt(y, 0), alu.Fneg(upper), upper);
}

}  // namespace shrike::spirv

// SPIR-V's and GLSL.std.450's scalar floating-point instructions on tracked values. A result has its first operand's
// width, unless a parameter or a comment gives another.
#pragma once

#include "oracle/value/context.h"
#include "oracle/value/value.h"

namespace shrike::oracle {

// Sums and products (arithmetic.cc).
Value FAdd(const FloatContext& context, const Value& a, const Value& b);
Value FSub(const FloatContext& context, const Value& a, const Value& b);
Value FMul(const FloatContext& context, const Value& a, const Value& b);
Value FNegate(const FloatContext& context, const Value& a);
Value Fma(const FloatContext& context, const Value& a, const Value& b, const Value& c);
Value FDiv(const FloatContext& context, const Value& a, const Value& b);
Value Reciprocal(const FloatContext& context, const Value& a);
Value FMix(const FloatContext& context, const Value& x, const Value& y, const Value& t);
// The sum, or the product, of a non-empty span in any order, whatever NoContraction says.
Value FSum(const FloatContext& context, Values terms);
Value FProduct(const FloatContext& context, Values factors);

// Booleans, which are unknown where the operands' bounds do not decide them (comparison.cc).
Value FOrdEqual(const FloatContext& context, const Value& a, const Value& b);
Value FOrdNotEqual(const FloatContext& context, const Value& a, const Value& b);
Value FOrdLessThan(const FloatContext& context, const Value& a, const Value& b);
Value FOrdLessThanEqual(const FloatContext& context, const Value& a, const Value& b);
Value FOrdGreaterThan(const FloatContext& context, const Value& a, const Value& b);
Value FOrdGreaterThanEqual(const FloatContext& context, const Value& a, const Value& b);
Value FUnordEqual(const FloatContext& context, const Value& a, const Value& b);
Value FUnordNotEqual(const FloatContext& context, const Value& a, const Value& b);
Value FUnordLessThan(const FloatContext& context, const Value& a, const Value& b);
Value FUnordLessThanEqual(const FloatContext& context, const Value& a, const Value& b);
Value FUnordGreaterThan(const FloatContext& context, const Value& a, const Value& b);
Value FUnordGreaterThanEqual(const FloatContext& context, const Value& a, const Value& b);
Value IsNan(const FloatContext& context, const Value& a);
Value IsInf(const FloatContext& context, const Value& a);

// Functions made of a few pieces (piecewise.cc).
Value FAbs(const FloatContext& context, const Value& x);
Value FSign(const FloatContext& context, const Value& x);
Value Floor(const FloatContext& context, const Value& x);
Value Ceil(const FloatContext& context, const Value& x);
Value Trunc(const FloatContext& context, const Value& x);
Value Round(const FloatContext& context, const Value& x);
Value RoundEven(const FloatContext& context, const Value& x);
Value Fract(const FloatContext& context, const Value& x);
// Modf's fraction. Its whole part is Trunc.
Value ModfFraction(const FloatContext& context, const Value& x);
Value FMod(const FloatContext& context, const Value& x, const Value& y);
Value FRem(const FloatContext& context, const Value& x, const Value& y);
Value FMin(const FloatContext& context, const Value& a, const Value& b);
Value FMax(const FloatContext& context, const Value& a, const Value& b);
Value NMin(const FloatContext& context, const Value& a, const Value& b);
Value NMax(const FloatContext& context, const Value& a, const Value& b);
Value FClamp(const FloatContext& context, const Value& x, const Value& low, const Value& high);
Value NClamp(const FloatContext& context, const Value& x, const Value& low, const Value& high);
Value Step(const FloatContext& context, const Value& edge, const Value& x);
Value SmoothStep(const FloatContext& context, const Value& edge0, const Value& edge1, const Value& x);
Value Ldexp(const FloatContext& context, const Value& x, const Value& exponent);
Value FrexpSignificand(const FloatContext& context, const Value& x);
// A 32-bit integer.
Value FrexpExponent(const FloatContext& context, const Value& x);

// Roots, exponentials and logarithms (exponential.cc).
Value Sqrt(const FloatContext& context, const Value& x);
Value InverseSqrt(const FloatContext& context, const Value& x);
Value Exp(const FloatContext& context, const Value& x);
Value Exp2(const FloatContext& context, const Value& x);
Value Log(const FloatContext& context, const Value& x);
Value Log2(const FloatContext& context, const Value& x);
Value Pow(const FloatContext& context, const Value& x, const Value& y);
Value Sinh(const FloatContext& context, const Value& x);
Value Cosh(const FloatContext& context, const Value& x);
Value Tanh(const FloatContext& context, const Value& x);
Value Asinh(const FloatContext& context, const Value& x);
Value Acosh(const FloatContext& context, const Value& x);
Value Atanh(const FloatContext& context, const Value& x);

// Angles (trigonometry.cc).
Value Radians(const FloatContext& context, const Value& degrees);
Value Degrees(const FloatContext& context, const Value& radians);
Value Sin(const FloatContext& context, const Value& x);
Value Cos(const FloatContext& context, const Value& x);
Value Tan(const FloatContext& context, const Value& x);
Value Asin(const FloatContext& context, const Value& x);
Value Acos(const FloatContext& context, const Value& x);
Value Atan(const FloatContext& context, const Value& x);
Value Atan2(const FloatContext& context, const Value& y, const Value& x);

}  // namespace shrike::oracle

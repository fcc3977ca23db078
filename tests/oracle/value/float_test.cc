#include "oracle/value/float.h"

#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <vector>

#include "oracle/value/conversion.h"
#include "oracle/value/integer.h"
#include "oracle/value/linear.h"

namespace shrike::oracle {
namespace {

constexpr FloatContext kOurs = {};
constexpr FloatContext kVulkan = {.precision = Precision::kVulkan};
constexpr FloatContext kPrecise = {.no_contraction = true};

Value F(double number) { return Value::Float(number, 32); }

std::vector<Value> Vector(std::initializer_list<double> numbers) {
  std::vector<Value> values;
  for (const double number : numbers) values.push_back(F(number));
  return values;
}

// 2, to within a few ULP.
Value NearTwo() { return Sqrt(kOurs, F(4)); }

TEST(Float, SmallDyadicProgramsAreExact) {
  const std::pair<Value, double> cases[] = {
      {Dot(kVulkan, Vector({63, 17, 40}), Vector({1, -2, 4})), 189},
      {FMix(kVulkan, F(2), F(10), F(0.25)), 4},
      {Fma(kVulkan, F(1.5), F(3), F(-0.25)), 4.25},
      {Determinant(kOurs, Vector({2, 0, 1, 1, 3, 2, 1, 1, 4})), 18},
      {FDiv(kOurs, F(7), F(4)), 1.75},
      {FMod(kOurs, F(-7), F(4)), 1},
      {FRem(kVulkan, F(-7), F(3)), -1},
      {Fract(kVulkan, F(-1.25)), 0.75},
      {SmoothStep(kOurs, F(0), F(2), F(0.5)), 0.15625},
      {Ldexp(kVulkan, F(3), Value::Exact(-2, 32)), 0.75},
      {FrexpSignificand(kVulkan, F(-12)), -0.75},
      {FClamp(kVulkan, NearTwo(), F(0), F(1)), 1},
      {Step(kVulkan, F(1), NearTwo()), 1},
      {FSub(kVulkan, F(1 + 0x1p-23), F(1)), 0x1p-23},
      {FAdd(kPrecise, F(0x1p24), F(1)), 0x1p24},
  };
  for (const auto& [value, expected] : cases) {
    EXPECT_TRUE(value.exact()) << expected << ": " << value.Describe();
    EXPECT_EQ(value.AsFloat(), expected);
  }
}

TEST(Float, CancellationIsRememberedUnlessNoContractionForbidsRegrouping) {
  const Value loose = FAdd(kOurs, FSub(kOurs, F(0x1p26), F(0x1p26)), F(1));
  EXPECT_TRUE(loose.Admits(F(0).bits));
  EXPECT_TRUE(FAdd(kPrecise, FSub(kPrecise, F(0x1p26), F(0x1p26)), F(1)).exact());
}

TEST(Float, SpecialsAreLooseUnlessPreserved) {
  FloatContext preserving;
  preserving.ControlsFor(32) = {.preserve_denormals = true, .preserve_specials = true};
  EXPECT_TRUE(FAdd(kOurs, F(HUGE_VAL), F(1)).unknown());
  EXPECT_TRUE(FMul(kOurs, F(1e30), F(1e30)).unknown());
  EXPECT_TRUE(IsNan(kOurs, F(NAN)).unknown());
  EXPECT_TRUE(FMul(kOurs, F(0), F(3)).Admits(F(-0.0).bits));
  EXPECT_FALSE(FMul(kOurs, F(0), F(3)).Admits(1));
  EXPECT_TRUE(FMul(kOurs, F(0x1p-140), F(0x1p40)).Admits(0));
  EXPECT_EQ(FAdd(preserving, F(HUGE_VAL), F(1)), F(HUGE_VAL));
  EXPECT_EQ(FMul(preserving, F(0), F(-3)), F(-0.0));
  EXPECT_EQ(FMul(preserving, F(0), F(HUGE_VAL)).kind, Value::Kind::kNan);
  EXPECT_EQ(NMin(preserving, F(NAN), F(3)), F(3));
  EXPECT_TRUE(FMul(preserving, F(0x1p-140), F(0x1p40)).exact());
}

TEST(Float, ComparisonsAreDecidedOnlyByTheBounds) {
  EXPECT_EQ(FOrdLessThan(kOurs, NearTwo(), F(2.001)), Value::Bool(true));
  EXPECT_EQ(FUnordEqual(kOurs, NearTwo(), F(2.001)), Value::Bool(false));
  const Value undecided = FOrdGreaterThanEqual(kOurs, NearTwo(), F(2));
  EXPECT_EQ(undecided, Value::Unknown(1, 1));
  EXPECT_EQ(Select(undecided, F(5), F(3), Reading::kFloat).FloatBounds(), (Interval{3, 5}));
  EXPECT_EQ(ConvertFToS(kOurs, NearTwo(), 32).IntegerBounds(), (Interval{1, 2}));
  EXPECT_EQ(Fract(kOurs, NearTwo()).FloatBounds(), (Interval{0, 1}));
}

TEST(Float, ATestOfANanThatMayBeAssumedAwayIsPoison) {
  const Value zero = Value::Exact(0, 32);
  const auto uses = [&](const Value& test) {
    const Value bit = Select(test, Value::Exact(1, 32), zero, Reading::kInteger);
    return std::array{BitwiseOr(test, Value::Bool(true)), BitwiseAnd(Value::Bool(false), Not(test)), IMul(bit, zero),
                      Select(test, F(1), F(1), Reading::kFloat), ULessThan(bit, zero)};
  };
  for (const Value& test : {FOrdLessThan(kVulkan, F(1), F(NAN)), IsInf(kVulkan, F(INFINITY))}) {
    for (const Value& use : uses(test)) EXPECT_TRUE(use.unknown() && !use.undefined);
  }

  FloatContext preserving = kVulkan;
  preserving.ControlsFor(32).preserve_specials = true;
  const Value unknown = Value::Unknown(0, 32);
  for (const Value& test : {FOrdLessThan(kOurs, F(1), F(NAN)), FOrdLessThan(preserving, F(1), unknown),
                            FOrdLessThan(kVulkan, NearTwo(), F(2))}) {
    EXPECT_TRUE(test.unknown());
    for (const Value& use : uses(test)) EXPECT_TRUE(use.exact());
  }
}

TEST(Float, OnlyOurSineIsBoundedBeyondPi) {
  EXPECT_TRUE(Sin(kVulkan, F(100)).unknown());
  EXPECT_TRUE(Sin(kOurs, F(100)).UsefullyBounded());
}

TEST(Float, RelaxedPrecisionLoosensOnlyOtherCompilers) {
  const auto product = [](Precision precision) {
    return FMul({.precision = precision, .relaxed = true}, F(0.1), F(3));
  };
  EXPECT_TRUE(product(Precision::kVulkan).Admits(F(0.3001).bits));
  EXPECT_FALSE(product(Precision::kOurs).Admits(F(0.3001).bits));
}

TEST(Float, VulkanPromisesLessOfDoublesAndMatrices) {
  const Value tenth = Value::Float(0.1, 64);
  const uint64_t single = Value::Float(0.1F + 0.1F, 64).bits;
  EXPECT_TRUE(FAdd(kVulkan, tenth, tenth).Admits(single));
  EXPECT_FALSE(FAdd(kVulkan, tenth, tenth).Admits(Value::Float(0.200001, 64).bits));
  EXPECT_FALSE(FAdd(kOurs, tenth, tenth).Admits(single));
  EXPECT_TRUE(Determinant(kVulkan, Vector({2, 0, 1, 1})).unknown());
}

TEST(Float, AnInheritedErrorMayFallOnEitherSide) {
  EXPECT_TRUE(FMod(kOurs, F(6), F(3)).Admits(F(3).bits));
  EXPECT_FALSE(FMod(kOurs, F(6), F(3)).Admits(F(-3).bits));
  EXPECT_TRUE(FMod(kVulkan, F(6), F(3)).Admits(F(-3).bits));
  EXPECT_FALSE(FMod(kVulkan, F(6), F(3)).Admits(F(-4).bits));
}

TEST(Float, PreservedQuotients) {
  FloatContext preserving = kVulkan;
  preserving.ControlsFor(32).preserve_specials = true;
  const Value overflow = FDiv(preserving, F(0x1p127), F(-0.25));
  EXPECT_TRUE(overflow.Admits(F(-HUGE_VAL).bits));
  EXPECT_TRUE(overflow.Admits(0xff7fffff));
  EXPECT_FALSE(overflow.Admits(F(HUGE_VAL).bits));
  EXPECT_FALSE(overflow.Admits(0));
  const Value infinite = FDiv(preserving, F(3), F(0));
  EXPECT_FALSE(infinite.Admits(0x7f7fffff));
  // Regrouping may turn b / a * a into b, and a / a into 1.
  EXPECT_TRUE(FMul(preserving, infinite, F(0)).Admits(F(3).bits));
  EXPECT_TRUE(FDiv(preserving, F(0), F(0)).Admits(F(1).bits));
  preserving.no_contraction = true;
  EXPECT_EQ(FDiv(preserving, F(0), F(0)).kind, Value::Kind::kNan);
}

TEST(Float, KeptInfinitiesSurviveOnlyWhatNoRegroupingChanges) {
  const FloatContext keeping = {.keeps_infinities = true};
  const Value lowest = F(-HUGE_VAL);
  EXPECT_EQ(FMax(keeping, lowest, NearTwo()).FloatBounds(), NearTwo().FloatBounds());
  EXPECT_EQ(FMax(keeping, lowest, lowest), lowest);
  EXPECT_EQ(Fma(keeping, lowest, F(0.125), NearTwo()), lowest);
  EXPECT_EQ(Exp(keeping, FSub(keeping, lowest, NearTwo())).FloatBounds(), Interval());
  EXPECT_EQ(FOrdLessThan(keeping, lowest, NearTwo()), Value::Bool(true));
  EXPECT_TRUE(FSub(keeping, lowest, lowest).unknown());
  EXPECT_TRUE(FMul(keeping, lowest, F(0)).unknown());
  EXPECT_TRUE(FMul(keeping, lowest, FSub(keeping, F(3), F(1))).unknown());
  EXPECT_TRUE(Tanh(keeping, lowest).unknown());
}

TEST(Float, Conversions) {
  const std::pair<Value, Value> cases[] = {
      {ConvertUToF(kOurs, Value::Exact(0x1000001, 32), 32), F(0x1p24)},
      {ConvertSToF(kOurs, Value::Exact(0x80, 8), 16), Value::Float(-128, 16)},
      {ConvertFToU(kOurs, F(3e9), 32), Value::Exact(3000000000, 32)},
      {ConvertFToU(kOurs, F(-0.5), 32), Value::Exact(0, 32)},
      {ConvertFToS(kOurs, F(3e9), 32), Value::Undefined(0x7fffffff, 32)},
      {ConvertFToS(kOurs, F(-0x1p63), 64), Value::Exact(SignBit(64), 64)},
      {FConvert(kOurs, F(2051), 16), Value::Float(2052, 16)},
      {FConvert({.conversion_rounding = Rounding::kTowardZero}, F(2051), 16), Value::Float(2050, 16)},
      {FConvert(kVulkan, F(2051), 16), Value::BoundedFloat(Value::Float(2052, 16).bits, 16, {2050, 2052})},
      {QuantizeToF16(kOurs, F(1e-6)), Value::BoundedFloat(0, 32, {})},
      {Pack(kOurs, Packing::kUnorm, Vector({0, 0.2, 1, 7})), Value::Exact(0xffff3300, 32)},
      {Pack(kOurs, Packing::kSnorm, Vector({-1, 0.25})), Value::Exact(0x20008001, 32)},
      {Pack(kOurs, Packing::kHalf, Vector({0, -2})), Value::Exact(0xc0000000, 32)},
  };
  for (const auto& [actual, expected] : cases) EXPECT_EQ(actual, expected) << actual.Describe();
}

void ExpectNear(Values actual, std::initializer_list<double> expected) {
  for (size_t index = 0; index < expected.size(); ++index) {
    EXPECT_TRUE(actual[index].UsefullyBounded()) << index << ": " << actual[index].Describe();
    EXPECT_NEAR(actual[index].AsFloat(), expected.begin()[index], 1e-5) << index;
  }
}

TEST(Linear, VectorsAndMatrices) {
  std::vector<Value> two(2);
  std::vector<Value> three(3);
  std::vector<Value> four(4);
  Normalize(kVulkan, Vector({3, -4}), two);
  ExpectNear(two, {0.6, -0.8});
  Reflect(kVulkan, Vector({1, -1}), Vector({0, 1}), two);
  ExpectNear(two, {1, 1});
  Refract(kVulkan, Vector({0.8, -0.6}), Vector({0, 1}), F(0.75), two);
  ExpectNear(two, {0.6, -0.8});
  Refract(kVulkan, Vector({0.8, -0.6}), Vector({0, 1}), F(2), two);
  ExpectNear(two, {0, 0});
  FaceForward(kVulkan, Vector({1, 2}), Vector({1, 0}), Vector({1, 1}), two);
  ExpectNear(two, {-1, -2});
  Cross(kVulkan, Vector({1, 2, 3}), Vector({4, 5, 7}), three);
  ExpectNear(three, {-1, 5, -3});
  MatrixProduct(kVulkan, Vector({1, 2, 3, 4, 5, 6}), Vector({1, 10}), 2, three);
  ExpectNear(three, {41, 52, 63});
  MatrixInverse(kOurs, Vector({4, 2, 7, 6}), four);
  ExpectNear(four, {0.6, -0.2, -0.7, 0.4});
  Unpack(kVulkan, Packing::kSnorm, Value::Exact(0x7f800081, 32), four);
  ExpectNear(four, {-1, 0, -1, 1});
}

TEST(Linear, PhongLightingStaysUseful) {
  std::vector<Value> normal(3);
  std::vector<Value> light(3);
  std::vector<Value> reflected(3);
  Normalize(kOurs, Vector({0.1, 0.9, 0.3}), normal);
  Normalize(kOurs, Vector({-3.3, -10.1, -2.7}), light);
  Reflect(kOurs, light, normal, reflected);
  for (const double side : {1, -1}) {
    const Value alignment = FMax(kOurs, Dot(kOurs, reflected, Vector({0, 0.9 * side, 0.43 * side})), F(0));
    EXPECT_TRUE(Pow(kOurs, alignment, F(32)).UsefullyBounded());
  }
}

}  // namespace
}  // namespace shrike::oracle

#include "oracle/value/detour.h"

#include <gtest/gtest.h>

#include <array>

#include "oracle/value/conversion.h"
#include "oracle/value/float.h"
#include "oracle/value/integer.h"

namespace shrike::oracle::detour_test {
namespace {

constexpr FloatContext kOurs = {};
constexpr FloatContext kPrecise = {.no_contraction = true};
constexpr float kFactor = -128.00002F;

Value F(double number, unsigned width = 32) { return Value::Float(number, width); }
Value Nine() { return FMul(kOurs, F(3), F(3)); }

// Whether `nine` * kFactor may be computed as 3 * (3 * kFactor), which is further off than one rounding can be.
bool MayRegroup(const Value& nine) { return FMul(kOurs, nine, F(kFactor)).Admits(F(3 * (3 * kFactor)).bits); }

Value Xor(const Value& a, const Value& b) {
  Value result = BitwiseXor(a, b);
  FollowBitsOf(result, a, b);
  return result;
}

TEST(Detour, IdleFloatOperationsDoNotStopRegrouping) {
  const Value wide = FConvert(kOurs, Nine(), 64);
  const Value nines[] = {
      FConvert(kOurs, Nine(), 32),
      FConvert(kOurs, wide, 32),
      FConvert(kOurs, FNegate(kOurs, FMul(kOurs, wide, F(-1, 64))), 32),
      Floor(kOurs, Nine()),
      Ldexp(kOurs, Nine(), Value::Exact(0, 32)),
  };
  for (const Value& nine : nines) {
    EXPECT_TRUE(nine.exact());
    EXPECT_TRUE(MayRegroup(nine)) << &nine - nines;
  }
}

TEST(Detour, CancellationSurvivesWideningAHalf) {
  const Value zero = FSub(kOurs, F(4096, 16), F(4096, 16));
  const Value back = FConvert(kOurs, FConvert(kOurs, zero, 32), 16);
  EXPECT_TRUE(FAdd(kOurs, back, F(1, 16)).Admits(0));
}

TEST(Detour, CancellationSurvivesOperationsOnBits) {
  const Value key = Value::Exact(0x12345678, 32);
  const Value eight = FSub(kOurs, F(0x1p26 + 8), F(0x1p26));
  EXPECT_TRUE(FAdd(kOurs, Xor(Xor(eight, key), key), F(1)).Admits(F(8).bits));
}

TEST(Detour, OperationsThatDoSomethingStopRegrouping) {
  const Value nines[] = {
      F(9),
      FConvert(kOurs, FMul(kOurs, F(3, 64), F(3, 64)), 32),
      FConvert(kOurs, FConvert(kOurs, FMul(kPrecise, F(3), F(3)), 64), 32),
      FAdd(kPrecise, Nine(), F(0)),
      Floor(kOurs, FMul(kOurs, F(3), F(3.25))),
      Xor(FMul(kOurs, F(3), F(6)), Value::Exact(F(18).bits ^ F(9).bits, 32)),
  };
  for (const Value& nine : nines) {
    EXPECT_EQ(nine.AsFloat(), 9);
    EXPECT_FALSE(MayRegroup(nine)) << &nine - nines;
  }
}

TEST(Detour, AWidenedProductKeepsTheBoundsOfWideArithmetic) {
  const Interval bounds = FMul(kOurs, FConvert(kOurs, Nine(), 64), F(0.1, 64)).FloatBounds();
  EXPECT_LT(bounds.high - bounds.low, 0x1p-48);
}

TEST(Detour, BitsThatComeBackRegainTheirPolynomial) {
  const Value key = Value::Exact(0x12345678, 32);
  const Value hidden = Xor(Nine(), key);
  EXPECT_TRUE(hidden.plain());
  EXPECT_FALSE(hidden.only_bits());
  EXPECT_TRUE(MayRegroup(Xor(hidden, key)));

  // With the second, the pair read as a double lies between the two floats, and so looks like one of them.
  for (const double factor : {-7.0, -0x1p97}) {
    const std::array pair = {FMul(kOurs, F(5), F(factor)), Nine()};
    Value packed;
    Bitcast(pair, 64, {&packed, 1});
    std::array<Value, 2> unpacked;
    Bitcast({&packed, 1}, 32, unpacked);
    EXPECT_TRUE(MayRegroup(unpacked[1])) << factor;
    const Interval bounds = FMul(kOurs, unpacked[1], F(0.1)).FloatBounds();
    EXPECT_LT(bounds.high - bounds.low, 0x1p-21) << factor;
  }
}

}  // namespace
}  // namespace shrike::oracle::detour_test

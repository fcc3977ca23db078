#include "oracle/value/integer.h"

#include <gtest/gtest.h>

#include <array>

#include "runtime/base/random.h"

namespace shrike::oracle {
namespace {

Value I(int64_t number, unsigned width = 32) { return Value::Exact(number, width); }

TEST(Integer, ExactResults) {
  const std::array bytes = {I(-1, 8), I(100, 8)};
  const std::pair<Value, Value> cases[] = {
      {IAdd(I(200, 8), I(100, 8)), I(44, 8)},
      {SDiv(I(-7), I(2)), I(-3)},
      {SRem(I(-7), I(2)), I(-1)},
      {SMod(I(-7), I(2)), I(1)},
      {SMod(I(7), I(-2)), I(-1)},
      {UMulHigh(I(-1, 64), I(-1, 64)), I(-2, 64)},
      {SMulHigh(I(-2, 16), I(0x4001, 16)), I(-1, 16)},
      {AddCarry(I(-1), I(1)), I(1)},
      {SubBorrow(I(1), I(1)), I(0)},
      {SAbs(I(INT64_MIN, 64)), I(INT64_MIN, 64)},
      {SSign(I(-9)), I(-1)},
      {ShiftRightArithmetic(I(-128, 8), I(7)), I(-1, 8)},
      {BitFieldInsert(I(-1), I(2), I(4), I(4)), I(0xffffff2f)},
      {BitFieldSExtract(I(0xe0), I(4), I(4)), I(-2)},
      {BitFieldUExtract(I(-1), I(32), I(0)), I(0)},
      {BitReverse(I(1, 16)), I(0x8000, 16)},
      {FindSMsb(I(-2)), I(0)},
      {FindUMsb(I(0)), I(-1)},
      {IntegerDot(DotSigns::kMixed, bytes, bytes, 32), I(9745)},
      {IntegerDotSaturating(DotSigns::kSigned, bytes, bytes, I(30000, 16)), I(32767, 16)},
      {BitwiseAnd(Value::Bool(false), Value::Undefined(1, 1)), Value::Bool(false)},
  };
  for (const auto& [actual, expected] : cases) EXPECT_EQ(actual, expected) << expected.Describe();
}

TEST(Integer, UndefinedResults) {
  for (const Value& value :
       {UDiv(I(1), I(0)), SDiv(I(INT32_MIN), I(-1)), SRem(I(INT64_MIN, 64), I(-1, 64)), ShiftLeftLogical(I(1, 8), I(8)),
        BitFieldUExtract(I(1), I(30), I(3)), SClamp(I(0), I(2), I(1)), IAdd(I(1), Value::Undefined(0, 32))}) {
    EXPECT_TRUE(value.undefined);
  }
}

TEST(Integer, RangesHoldEveryResult) {
  constexpr std::array kOperations = {IAdd,
                                      ISub,
                                      IMul,
                                      UDiv,
                                      SDiv,
                                      UMod,
                                      SRem,
                                      SMod,
                                      UMin,
                                      UMax,
                                      SMin,
                                      SMax,
                                      AddCarry,
                                      BitwiseAnd,
                                      BitwiseOr,
                                      BitwiseXor,
                                      IEqual,
                                      ULessThan,
                                      SLessThan,
                                      ShiftLeftLogical,
                                      ShiftRightLogical,
                                      ShiftRightArithmetic};
  Random random(4);
  int known = 0;
  for (int round = 0; round < 40000; ++round) {
    const unsigned width = random.Pick({8U, 32U, 64U});
    std::array<Value, 2> ranged;
    std::array<Value, 2> actual;
    for (int side = 0; side < 2; ++side) {
      const int low = random.OneIn(2) ? random.Between(-128, 120) : random.Between(-2, 5);
      const int high = low + random.Between(0, 7);
      ranged[side] = random.OneIn(8) ? Value::Unknown(low, width) : Value::BoundedInteger(low, width, low, high);
      actual[side] = I(random.Between(low, high), width);
    }
    const auto operation = kOperations[round % kOperations.size()];
    const Value bounds = operation(ranged[0], ranged[1]);
    const Value result = operation(actual[0], actual[1]);
    known += bounds.unknown() ? 0 : 1;
    ASSERT_TRUE(bounds.Admits(result.bits) && (bounds.undefined || !result.undefined)) << "round " << round;
  }
  EXPECT_GT(known, 20000);
}

TEST(Integer, BitcastKeepsExactPartsApart) {
  const std::array parts = {I(0x1234, 16), I(0xabcd, 16), Value::Unknown(1, 16), I(2, 16)};
  std::array<Value, 2> words;
  Bitcast(parts, 32, words);
  EXPECT_EQ(words[0], I(0xabcd1234));
  EXPECT_EQ(words[1], Value::Unknown(0x20001, 32));
}

}  // namespace
}  // namespace shrike::oracle

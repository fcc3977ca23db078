// The constant folder at the edges of its ops, and the encoding of floats.
#include "compiler/ir/fold.h"

#include <gtest/gtest.h>

#include "compiler/ir/float_bits.h"

namespace shrike::ir {
namespace {

struct FoldCase {
  Op op;
  uint32_t result_bits;
  std::vector<FoldOperand> operands;
  uint64_t expected;
};

TEST(FoldTest, GivesTheDefinedResultAtTheEdges) {
  for (const FoldCase& c : std::initializer_list<FoldCase>{
           {Op::kIdiv, 64, {{uint64_t{1} << 63, 64}, {UINT64_MAX, 64}}, uint64_t{1} << 63},
           {Op::kUdiv, 32, {{7, 32}, {0, 32}}, 0},
           {Op::kImod, 8, {{0xf9, 8}, {3, 8}}, 2},
           {Op::kIrem, 8, {{0xf9, 8}, {3, 8}}, 0xff},
           {Op::kIshl, 16, {{1, 16}, {17, 32}}, 2},
           {Op::kImulHigh, 64, {{UINT64_MAX, 64}, {2, 64}}, UINT64_MAX},
           {Op::kIbfe, 32, {{0x80000000, 32}, {30, 32}, {9, 32}}, 0xfffffffe},
           {Op::kBfi, 32, {{0, 32}, {UINT32_MAX, 32}, {0, 32}, {32, 32}}, UINT32_MAX},
           {Op::kIfindMsb, 32, {{0xffff, 16}}, UINT32_MAX},
           {Op::kFmin, 32, {{0, 32}, {0x80000000, 32}}, 0x80000000},
           {Op::kFmax, 32, {{0xffc00001, 32}, {0xbf800000, 32}}, 0xbf800000},
           {Op::kFadd, 32, {{0x7f800000, 32}, {0xff800000, 32}}, 0x7fc00000},
           {Op::kFfract, 32, {{0x80000001, 32}}, 0x3f7fffff},
           {Op::kFaddRtz, 32, {{0x3f800000, 32}, {0x80000001, 32}}, 0x3f7fffff},
           // 3 * (1 + 2^-23) is a tie, which the tiny addend breaks downward only if the sum is rounded once.
           {Op::kFfma, 32, {{0x40400000, 32}, {0x3f800001, 32}, {0x80000001, 32}}, 0x40400001},
           {Op::kU2f, 32, {{0x8000008000000001, 64}}, 0x5f000001},
           {Op::kF2f, 16, {{0x477ff000, 32}}, 0x7c00},
           {Op::kF2fRtz, 16, {{0x477ff000, 32}}, 0x7bff},
           {Op::kF2i, 8, {{0xc3800000, 32}}, 0x80},
           {Op::kF2u, 64, {{0x7f800000, 32}}, UINT64_MAX},
       }) {
    EXPECT_EQ(FoldAlu(c.op, c.result_bits, c.operands), c.expected) << Info(c.op).name;
  }
}

TEST(FoldTest, EveryHalfSurvivesDecodingAndEncoding) {
  for (uint64_t half = 0; half <= 0xffff; ++half) {
    ASSERT_EQ(EncodeFloat(DecodeFloat(half, 16), 16), (half & 0x7fff) > 0x7c00 ? 0x7e00 : half);
  }
  EXPECT_EQ(DecodeFloat(0x3e00, 16), 1.5);
  EXPECT_EQ(DecodeFloat(0x8001, 16), -0x1p-24);
}

}  // namespace
}  // namespace shrike::ir

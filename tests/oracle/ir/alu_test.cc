#include "oracle/ir/alu.h"

#include <gtest/gtest.h>

#include "oracle/ir/tracked_alu.h"
#include "runtime/base/random.h"

namespace shrike::oracle::flat {
namespace {

using enum ir::Op;

constexpr uint64_t kNan = 0x7fc00000;
constexpr uint64_t kOne = 0x3f800000;
constexpr uint64_t kSign = 0x80000000;

TEST(Alu, GivesTheTablesResultsAtTheEdges) {
  const struct {
    ir::Op op;
    unsigned width;
    unsigned result_width;
    std::array<uint64_t, 4> operands;
    uint64_t expected;
  } cases[] = {
      {kUdiv, 32, 32, {7, 0}, 0},
      {kIdiv, 64, 64, {SignBit(64), UINT64_MAX}, SignBit(64)},
      {kImod, 8, 8, {0xf9, 2}, 1},
      {kIrem, 8, 8, {0xf9, 2}, 0xff},
      {kImulHigh, 64, 64, {UINT64_MAX, 2}, UINT64_MAX},
      {kUmulHigh, 16, 16, {0xffff, 0xffff}, 0xfffe},
      {kIshl, 8, 8, {1, 9}, 2},
      {kIshr, 16, 16, {0x8000, 31}, 0xffff},
      {kUbfe, 32, 32, {0xf0000000, 60, 99}, 15},
      {kIbfe, 32, 32, {0x80000000, 30, 99}, 0xfffffffe},
      {kIbfe, 32, 32, {0xffffffff, 3, 0}, 0},
      {kBfi, 16, 16, {0x1234, 0xff, 12, 8}, 0xf234},
      {kIfindMsb, 8, 32, {0xff}, 0xffffffff},
      {kInot, 1, 1, {0}, 1},
      {kFadd, 32, 32, {0xffc12345, kOne}, kNan},
      {kFneg, 32, 32, {0x7f812345}, 0xff812345},
      {kFmin, 32, 32, {0, kSign}, kSign},
      {kFmax, 32, 32, {kSign, 0}, 0},
      {kFmax, 32, 32, {kNan, kOne}, kOne},
      {kFsat, 32, 32, {kNan}, 0},
      {kFsat, 32, 32, {kSign}, 0},
      {kFfract, 32, 32, {kSign | 1}, kOne - 1},
      {kFfma, 16, 16, {0x3c01, 0x3c01, 0xbc02}, 0x0010},
      {kFaddRtz, 32, 32, {kOne, kSign | 1}, kOne - 1},
      {kFmulRtz, 16, 16, {0x7bff, 0x4000}, 0x7bff},
      {kLdexp, 32, 32, {kOne, 0xffffff6b}, 1},
      {kFrexpSig, 32, 32, {1}, 0x3f000000},
      {kFrexpExp, 16, 32, {1}, 0xffffffe9},
      {kF2i, 32, 8, {0xc3800000}, 0x80},
      {kF2u, 32, 64, {0x7f800000}, UINT64_MAX},
      {kF2i, 32, 32, {kNan}, 0},
      {kU2f, 64, 32, {0x8000008000000001}, 0x5f000001},
      {kU2fRtz, 32, 32, {0xffffffff}, 0x4f7fffff},
      {kF2f, 32, 16, {0x477ff000}, 0x7c00},
  };
  for (const auto& [op, width, result_width, operands, expected] : cases) {
    EXPECT_EQ(Evaluate(op, width, result_width, operands), expected) << ir::Info(op).name;
  }
}

bool IsScalarAt32(const ir::OpInfo& info) {
  return info.kind == ir::OpKind::kAlu && !ir::IsVec(info.op) && info.result.sizes != 64 && info.srcs[0].sizes != 64;
}

uint32_t RandomOperand(Random& random, const ir::OperandType& type) {
  if (type.sizes == 1) return random.Below(2);
  if (random.OneIn(3)) return EncodeFloat(random.Between(-9, 9) / 4.0, 32);
  return random.Pick<uint64_t>(
      {random.Next(), random.Below(40), kSign, 0xffffffff, 0x7f800000, 0x7f800001, 0xcf000000});
}

TEST(Alu, KernelsAgreeWithScalars) {
  Random random(1);
  for (const ir::OpInfo& info : ir::AllOps()) {
    const Kernel kernel = FindKernel(info.op);
    if (!IsScalarAt32(info) || kernel == nullptr) continue;
    std::array<std::array<uint32_t, 256>, 5> rows;
    auto& [a, b, c, d, result] = rows;
    for (size_t source = 0; source < 4; ++source) {
      for (uint32_t& operand : rows[source]) operand = RandomOperand(random, info.srcs[source]);
    }
    kernel(result.data(), a.data(), b.data(), c.data(), d.data(), result.size(), UINT32_MAX);
    for (size_t lane = 0; lane < result.size(); ++lane) {
      ASSERT_EQ(result[lane], Evaluate(info.op, 32, 32, {a[lane], b[lane], c[lane], d[lane]})) << info.name;
    }
  }
}

TEST(Alu, TrackedBoundsHoldTheResultForEveryOperandWithinTheirs) {
  Random random(2);
  int known = 0;
  for (const ir::OpInfo& info : ir::AllOps()) {
    for (int round = 0; round < 300 && IsScalarAt32(info); ++round) {
      std::array<Value, 4> operands;
      std::array<uint64_t, 4> actual = {};
      for (size_t source = 0; source < info.num_srcs; ++source) {
        const ir::OperandType& type = info.srcs[source];
        operands[source] = Value::Exact(RandomOperand(random, type), type.sizes == 1 ? 1 : 32);
        actual[source] = random.OneIn(2) ? operands[source].bits : RandomOperand(random, type);
        operands[source] = Hull(operands[source], Value::Exact(actual[source], operands[source].width),
                                type.is_float() ? Reading::kFloat : Reading::kInteger);
      }
      const Step step = {
          .op = info.op, .exact = random.OneIn(2), .approximate = info.is(ir::op_property::kApproximate)};
      const unsigned width = info.result.sizes == 1 ? 1 : 32;
      const Value result =
          TrackAlu(step, ContextOf(step, Precision::kOurs), width, operands[0], operands[1], operands[2], operands[3]);
      known += result.unknown() ? 0 : 1;
      ASSERT_TRUE(result.Admits(Evaluate(info.op, 32, width, actual)))
          << info.name << " of " << operands[0].Describe() << ", " << operands[1].Describe() << ": "
          << result.Describe();
    }
  }
  EXPECT_GT(known, 10000);
}

}  // namespace
}  // namespace shrike::oracle::flat

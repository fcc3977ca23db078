// Holds the value-range analysis to the results that the oracle computes.
#include "compiler/analysis/value_ranges.h"

#include <gtest/gtest.h>

#include <array>
#include <bit>
#include <cstring>
#include <string>
#include <vector>

#include "compiler/ir/builder.h"
#include "compiler/ir/float_bits.h"
#include "compiler/ir/walk.h"
#include "oracle/ir/alu.h"
#include "oracle/ir/run.h"
#include "tests/support/ir_text.h"
#include "validate/prove/rule_instance.h"

namespace shrike::analysis {
namespace {

// A range, and some values that it must contain.
struct Sampled {
  ValueRange range;
  std::vector<uint64_t> values = {};
};

Sampled DrawSampled(uint32_t bits, bool is_float, Random& random) {
  const uint64_t first = validate::DrawValue(bits, is_float, random);
  Sampled drawn{ValueRange::Of(first, bits), {first}};
  for (uint32_t more = random.Below(4); more > 0; --more) {
    const uint64_t near = (first + random.Below(9) - 4) & ir::BitMask(bits);
    drawn.values.push_back(random.OneIn(2) ? near : validate::DrawValue(bits, is_float, random));
    drawn.range = Union(drawn.range, ValueRange::Of(drawn.values.back(), bits));
  }
  // Values between the bounds too.
  for (int attempt = 0; attempt < 4; ++attempt) {
    const uint64_t value = validate::DrawValue(bits, is_float, random);
    if (drawn.range.Contains(value)) drawn.values.push_back(value);
  }
  return drawn;
}

// Compares the range that `claimed` gives with the oracle's results of `op`, and describes one that lies outside.
std::string FindEscape(const ir::OpInfo& op, ir::Op claimed) {
  Random random(1);
  for (int round = 0; round < 1500; ++round) {
    const auto [result_bits, bits] = validate::DrawSizes(op, random);
    const bool square = op.num_srcs > 1 && op.srcs[0].sizes == op.srcs[1].sizes && random.OneIn(8);
    std::vector<Sampled> operands;
    std::vector<ValueRange> ranges;
    for (uint32_t i = 0; i < op.num_srcs; ++i) {
      operands.push_back(square && i == 1 ? operands[0] : DrawSampled(bits[i], op.srcs[i].is_float(), random));
      ranges.push_back(operands[i].range);
    }
    const ValueRange range = RangeOfAlu(claimed, result_bits, ranges, square);
    for (int sample = 0; sample < 6; ++sample) {
      std::array<uint64_t, 4> values = {};
      for (uint32_t i = 0; i < op.num_srcs; ++i)
        values[i] = square && i == 1 ? values[0] : random.Pick(operands[i].values);
      if (range.Contains(oracle::flat::Evaluate(op.op, bits[op.op == ir::Op::kBcsel], result_bits, values))) continue;
      return fmt::format("{}@{} {:#x}@{} {:#x} {:#x}", op.name, result_bits, values[0], bits[0], values[1], values[2]);
    }
  }
  return "";
}

TEST(ValueRanges, ContainEveryResultOfEveryOp) {
  for (const ir::OpInfo& op : ir::AllOps()) {
    if (op.kind == ir::OpKind::kAlu && !IsVec(op.op)) EXPECT_EQ(FindEscape(op, op.op), "");
  }
  EXPECT_NE(FindEscape(Info(ir::Op::kIshr), ir::Op::kUshr), "");
  EXPECT_NE(FindEscape(Info(ir::Op::kFmin), ir::Op::kFmax), "");
}

// The range of the last value that the body defines.
ValueRange RangeOfLast(std::string_view body) {
  const ir::Shader shader = testing::ParseMain(body);
  EXPECT_TRUE(testing::IsValid(shader));
  return ValueRanges(shader).Of(AllInstrs(shader).back());
}

std::string CountingLoop(int start, int step, std::string_view comparison, std::string_view arms) {
  return fmt::format(R"(
    top:
      %zero:32 = const 0
      %lane:32 = system_value value=subgroup_invocation
      %buffer:32 = descriptor %zero
      %start:32 = const {}
      %step:32 = const {}
      loop {{
        %i:32 = phi top: %start, end: %next
        %test:1 = {}
        if %test {}
      end:
        %next:32 = iadd %i, %step
      }}
      %last:32 = mov %i
  )",
                     start, step, comparison, arms);
}

TEST(ValueRanges, BoundACounterByItsExitTest) {
  const IntegerRange range = RangeOfLast(CountingLoop(0, 4, "ige %i, %lane", "{\n break\n }")).integer;
  EXPECT_EQ(range.low, 0);
  EXPECT_LT(range.high, 128 + 4);
  EXPECT_EQ(range.zeros & 7, 3);
}

TEST(ValueRanges, ContainTheLastValueOfEveryCounterThatRuns) {
  Random random(2);
  int bounded = 0;
  for (int round = 0; round < 300; ++round) {
    const std::string comparison =
        fmt::format("{} {}", random.Pick({"ilt", "ige", "ult", "uge"}), random.Pick({"%i, %lane", "%lane, %i"}));
    ir::Shader shader = testing::ParseMain(CountingLoop(random.Between(-40, 40), random.Between(-4, 4), comparison,
                                                        random.Pick({"{\n break\n }", "{\n } else {\n break\n }"})));
    const std::vector<ir::InstrId> instrs = AllInstrs(shader);
    const ValueRange range = ValueRanges(shader).Of(instrs.back());
    ir::Builder builder(shader, After(shader, instrs.back()));
    builder.Emit(ir::Op::kStore, ir::kNoResult, {builder.Ishl(instrs[1], builder.Int(2)), instrs[2], instrs.back()},
                 {.mode = ir::Mode::kStorage});
    shader.info.workgroup_size = {32, 1, 1};
    Case launch;
    launch.descriptors.push_back({.memory = launch.AddMemory(Bytes(128)), .size = 128});
    const oracle::IrRun run = oracle::RunIr(shader, launch, {.fuel = 100});
    if (run.fault) continue;
    std::array<uint32_t, 32> results;
    std::memcpy(results.data(), run.contents[0].data(), sizeof(results));
    for (const uint32_t result : results) ASSERT_TRUE(range.Contains(result)) << comparison << " ends at " << result;
    bounded += range.integer.signed_high - range.integer.signed_low < 256;
  }
  EXPECT_GT(bounded, 30);
}

TEST(ValueRanges, FollowFloatsThroughSelectsAndSquares) {
  const FloatRange range = RangeOfLast(R"(
    %lane:32 = system_value value=subgroup_invocation
    %any:1 = undef
    %minus:32 = const -3.0
    %float:32 = u2f %lane
    %chosen:32 = bcsel %any, %float, %minus
    %square:32 = fmul %chosen, %chosen
  )")
                               .real;
  EXPECT_EQ(range.low, 0);
  EXPECT_TRUE(range.finite() && range.whole);
}

TEST(ValueRanges, LetEachUseOfAnUndefDiffer) {
  EXPECT_EQ(RangeOfLast("%any:32 = undef\n %square:32 = fmul %any, %any\n"), ValueRange::Any(32));
  EXPECT_EQ(RangeOfLast("%any:32 = undef\n %difference:32 = isub %any, %any\n"), ValueRange::Any(32));
}

TEST(ValueRanges, StayShallowAndLinearOnALongChain) {
  ir::Shader shader = testing::ParseMain("%any:32 = undef\n");
  ir::Value value = AllInstrs(shader).back();
  ir::Builder builder(shader, After(shader, value));
  for (int i = 0; i < 100'000; ++i) value = builder.Iadd(value, value);
  EXPECT_GE(std::countr_one(ValueRanges(shader).Of(builder.Ishl(value, builder.Int(3))).integer.zeros), 3);
}

}  // namespace
}  // namespace shrike::analysis

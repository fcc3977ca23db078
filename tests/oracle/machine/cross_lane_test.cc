#include "oracle/machine/cross_lane.h"

#include <gtest/gtest.h>

#include <string>
#include <vector>

namespace shrike::oracle {
namespace {

std::vector<Value> Counting(uint32_t count) {
  std::vector<Value> row(count);
  for (uint32_t lane = 0; lane < count; ++lane) row[lane] = Value::Exact(lane + 1, 32);
  return row;
}

std::string Sums(const Tangle& tangle, Scan scan, uint32_t cluster) {
  std::vector<Value> result(tangle.size);
  Reduce(tangle, {}, Reduction::kIAdd, scan, cluster, Counting(tangle.size), result);
  std::string text;
  for (const uint32_t lane : EachLane(tangle.active)) {
    text += result[lane].exact() ? std::to_string(result[lane].bits) + " " : "? ";
  }
  return text;
}

TEST(CrossLane, ReducesActiveLanes) {
  const Tangle tangle = {.size = 8, .active = 0b1010'1101};
  EXPECT_EQ(Sums(tangle, Scan::kReduce, 8), "22 22 22 22 22 ");
  EXPECT_EQ(Sums(tangle, Scan::kReduce, 4), "8 8 8 14 14 ");
  EXPECT_EQ(Sums(tangle, Scan::kInclusive, 8), "1 4 8 14 22 ");
  EXPECT_EQ(Sums(tangle, Scan::kExclusive, 8), "0 1 4 8 14 ");
  EXPECT_EQ(Sums(tangle, Scan::kReduce, 16), "? ? ? ? ? ");
}

TEST(CrossLane, ADoubtfulLaneCostsOnlyWhatItCouldJoin) {
  const Tangle tangle = {.size = 8, .active = 0b1010'1101, .doubtful = 0b0001'0000};
  EXPECT_EQ(Sums(tangle, Scan::kReduce, 4), "8 8 8 ? ? ");
  EXPECT_EQ(Sums(tangle, Scan::kInclusive, 8), "1 4 8 ? ? ");
  EXPECT_EQ(Elect(tangle, 0), Value::Bool(true));
  EXPECT_TRUE(Elect({.size = 8, .active = 0b110, .doubtful = 0b1}, 1).unknown());
}

TEST(CrossLane, HandlesTheWidestSubgroup) {
  const Tangle tangle = {.size = 128, .active = LaneBit(127) | LaneBit(64) | LaneBit(3)};
  const BallotWords ballot = Ballot(tangle, std::vector(128, Value::Bool(true)));
  EXPECT_EQ(ballot, BallotOf(tangle.active));
  EXPECT_EQ(ballot[3].bits, 0x8000'0000);
  EXPECT_EQ(BallotBitCount(ballot, 127).bits, 2);
  EXPECT_EQ(BallotFindLsb(ballot, 128).bits, 3);
  EXPECT_EQ(BallotFindMsb(ballot, 128).bits, 127);
  EXPECT_EQ(ReadLane(tangle, Counting(128), Value::Exact(127, 32)).bits, 128);
  EXPECT_TRUE(ReadLane(tangle, Counting(128), Value::Exact(126, 32)).undefined);
}

TEST(CrossLane, ACoarseDerivativeMayComeFromEitherRow) {
  const std::vector row = {Value::Float(1, 32), Value::Float(3, 32), Value::Float(10, 32), Value::Float(15, 32)};
  const Tangle quad = {.size = 4, .active = 0b1111};
  EXPECT_EQ(Derivative(quad, {}, row, 2, Axis::kX, Grain::kFine).FloatBounds(), (Interval{5, 5}));
  EXPECT_EQ(Derivative(quad, {}, row, 1, Axis::kY, Grain::kFine).FloatBounds(), (Interval{12, 12}));
  const Value coarse = Derivative(quad, {}, row, 2, Axis::kX, Grain::kCoarse);
  EXPECT_EQ(coarse.AsFloat(), 2);
  EXPECT_TRUE(coarse.Admits(Value::Float(5, 32).bits));
  EXPECT_FALSE(coarse.Admits(Value::Float(6, 32).bits));
  EXPECT_TRUE(Derivative({.size = 4, .active = 0b0111}, {}, row, 0, Axis::kX, Grain::kFine).undefined);
}

}  // namespace
}  // namespace shrike::oracle

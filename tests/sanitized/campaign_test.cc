#include "fuzz/campaign/campaign.h"

#include <gtest/gtest.h>

#include <filesystem>
#include <numeric>

#include "runtime/base/file.h"

namespace shrike::fuzz {
namespace {

namespace fs = std::filesystem;

uint64_t Inputs(const TargetProgress& target) { return std::reduce(target.tally.begin(), target.tally.end()); }

class CampaignTest : public ::testing::Test {
 protected:
  const fs::path root_ =
      fs::path(::testing::TempDir()) / ::testing::UnitTest::GetInstance()->current_test_info()->name();
};

TEST_F(CampaignTest, EachFuzzerRunsAndGrowsItsCorpus) {
  fs::create_directories(root_ / "sources");
  fs::copy("corpus/shaders/control_if.vert", root_ / "sources");
  for (const Target* target : AllTargets()) {
    const CampaignOptions options = {{target}, "fuzz/targets", root_ / "sources", root_ / "work"};
    const fs::path corpus = root_ / "work/corpus" / target->name;
    const Progress progress = RunCampaign(options, [&](const Progress& now) {
                                return now.buckets.empty() && now.seconds < 120 && fs::is_empty(corpus);
                              }).value();
    EXPECT_FALSE(fs::is_empty(corpus)) << target->name;
    EXPECT_GT(Inputs(progress.targets[0]), 0) << target->name;
    EXPECT_GT(progress.targets[0].coverage.covered, 0) << target->name;
    EXPECT_GT(progress.targets[0].coverage.edges, progress.targets[0].coverage.covered) << target->name;
  }
}

TEST_F(CampaignTest, GoesOnPastFindingsAndBucketsThem) {
  // A stand-in for a fuzzer that finds the same bug whenever it starts.
  const fs::path fuzzer = FuzzerPath(root_, kIrTarget);
  fs::create_directories(root_ / "sources");
  ASSERT_TRUE(WriteFile(fuzzer, AsBytes(R"(#!/bin/bash
for word; do [[ $word != -exact_artifact_path=* ]] || echo input >"${word#*=}"; done
echo "==shrike== signature: wrong_result/opt_cse/envelope" >&2
exit 77
)")));
  fs::permissions(fuzzer, fs::perms::owner_all);
  const Progress progress =
      RunCampaign({{&kIrTarget}, root_, root_ / "sources", root_ / "work"}, [](const Progress& now) {
        return now.seconds < 120 && (now.buckets.empty() || now.buckets[0].count < 3);
      }).value();
  ASSERT_EQ(progress.buckets.size(), 1);
  EXPECT_GE(progress.buckets[0].count, 3);
  EXPECT_EQ(progress.buckets[0].finding.pass, "opt_cse");
  EXPECT_EQ(DecodeText(ReadFile(progress.buckets[0].input).value()), "input\n");
}

TEST_F(CampaignTest, TargetsShareTheProcessesByWeight) {
  const auto plan = PlanShifts({&kSpirvTarget, &kFrontEndTarget, &kIrTarget, &kIrReaderTarget}, 2);
  ASSERT_EQ(plan.size(), 2);
  ASSERT_EQ(plan[1].size(), 2);
  EXPECT_EQ(plan[1][0].target, 2);
  EXPECT_DOUBLE_EQ(plan[1][0].end, 0.8);
  EXPECT_EQ(plan[1][1].target, 3);
  EXPECT_EQ(plan[1][1].end, 1);
}

}  // namespace
}  // namespace shrike::fuzz

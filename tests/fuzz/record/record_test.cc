#include "fuzz/record/record.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <csignal>

#include "runtime/base/file.h"

namespace shrike::fuzz {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Pair;
using validate::Verdict;

TEST(RecordTest, ACauseLeavesOutWhatVaries) {
  EXPECT_EQ(CauseOf("line 3, column 14: there is no op \"a\\\"b\""), "there is no op \"...\"");
  EXPECT_EQ(CauseOf("instruction 7: ID '5[%x]' isn't defined | %7 = OpLoad"), "ID '...' isn't defined");
  EXPECT_EQ(CauseOf("word 31 (OpLoad): %12 is no vec4 at 0x1f\nmore"), "%... is no vec4 at N");
  EXPECT_EQ(CauseOf("no word could be compared: race"), "no word could be compared: race");
  EXPECT_EQ(CauseOf("odd\xff\x01 \"open\\"), "odd \"...\"");
}

TEST(RecordTest, CountsOutliveTheirProcessAndAreTakenOnce) {
  const validate::Shared<Counters> counters;
  const auto work = [&] {
    const std::array<std::string_view, 2> rules = {"a => b", "a => b"};
    counters->CountFired("opt", rules);
    counters->CountInput({.verdict = Verdict::kPass});
    counters->CountInput({.verdict = Verdict::kInvalid, .message = "line 1: no"});
    std::raise(SIGKILL);
  };
  Record record;
  for (int run = 0; run < 2; ++run) {
    for (validate::Process child(work); !child.Ended();) validate::WaitForAny(child.descriptors(), 1);
    record.Absorb("ir", *counters);
    record.Absorb("ir", *counters);
  }
  EXPECT_EQ(record.passes["opt"].fired, 2);
  EXPECT_THAT(record.passes["opt"].rules, ElementsAre(Pair("a => b", 4)));
  EXPECT_EQ(Total(record.targets["ir"].verdicts), 4);
  EXPECT_THAT(record.targets["ir"].causes, ElementsAre(Pair("invalid", ElementsAre(Pair("no", 2)))));
}

TEST(RecordTest, StaysSmallAndEvenOverDays) {
  constexpr int kSeconds = 3 * 86400;
  Record record;
  TargetRecord& target = record.targets["ir"];
  for (int second = 0; second <= kSeconds; second += 10) {
    target.causes["invalid"][fmt::format("cause {}", second)] = second;
    target.AddSample(second, second / 2);
  }
  ASSERT_TRUE(Guard([&] { WriteRecord(::testing::TempDir(), record); }));
  EXPECT_LT(std::filesystem::file_size(::testing::TempDir() + "/record.json"), 20'000);

  const TargetRecord read = ReadRecord(::testing::TempDir())->targets.at("ir");
  EXPECT_TRUE(read.causes.at("invalid").contains(fmt::format("cause {}", kSeconds)));
  EXPECT_EQ(read.samples.front().seconds, 0);
  EXPECT_EQ(read.samples.back().covered, kSeconds / 2);
  for (size_t i = 1; i < read.samples.size(); ++i)
    EXPECT_LT(read.samples[i].seconds - read.samples[i - 1].seconds, kSeconds / 80);
}

TEST(RecordTest, RefusesADamagedFileAndALaterVersion) {
  const auto error_for = [](std::string_view text) {
    EXPECT_TRUE(WriteFile(::testing::TempDir() + "/record.json", AsBytes(text)));
    return Guard([] { return ReadRecord(::testing::TempDir()); }).error();
  };
  EXPECT_THAT(error_for(R"({"shrike_record":1,"seconds":)").message, HasSubstr("record.json: the record is damaged"));
  EXPECT_THAT(error_for(R"({"shrike_record":1})").message, HasSubstr("'seconds' not found"));
  EXPECT_EQ(error_for(R"({"shrike_record":2})").kind, Error::Kind::kUnsupported);
}

}  // namespace
}  // namespace shrike::fuzz

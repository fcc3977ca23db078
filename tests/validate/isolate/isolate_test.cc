#include "validate/isolate/isolate.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <csignal>

#include "validate/finding/crash_log.h"

namespace shrike::validate {
namespace {

TEST(IsolateTest, ACrashOrAHangIsBlamedOnItsStageAndStopsNothingElse) {
  const auto task = [](size_t index, const StageListener& listener) {
    listener(index == 0 ? "spinning" : "working");
    for (volatile bool spin = index == 0; spin;) {
    }
    if (index == 2) std::raise(SIGSEGV);
    return std::to_string(index);
  };
  std::vector<std::string> results;
  RunIsolated(4, {.processes = 2, .stage_seconds = 0.1}, task,
              [&](size_t, const std::expected<std::string, Finding>& result) {
                results.push_back(result ? *result : result.error().signature());
              });
  EXPECT_THAT(results, ::testing::ElementsAre("hang/spinning/timeout", "1", "crash/working/Segmentation fault", "3"));
}

TEST(CrashLogTest, ReadsWhatAFuzzTargetWrote) {
  const Finding finding{FindingKind::kWrongResult, "opt_algebraic", "a / b -> a", "offset 4: expected 1, got 2",
                        "listing\n"};
  const Finding read =
      ReadCrashLog("#12 NEW cov: 3\n" + FormatForLog(finding) + "SUMMARY: libFuzzer: deadly signal\n", "other").value();
  EXPECT_EQ(read.signature(), finding.signature());
  EXPECT_EQ(read.message, finding.message);
}

TEST(CrashLogTest, ReadsTheReportsOfOtherTools) {
  EXPECT_EQ(ReadCrashLog("Done 100 runs\n", "pass"), std::nullopt);
  EXPECT_EQ(ReadCrashLog("==1== ERROR: libFuzzer: timeout after 25 seconds\nSUMMARY: libFuzzer: timeout\n", "pass")
                ->signature(),
            "hang/pass/timeout");
  EXPECT_EQ(ReadCrashLog("==1==ERROR: AddressSanitizer: heap-buffer-overflow on address 0x1\n"
                         "    #0 0x1 in std::vector<int>::back() stl_vector.h:1\n"
                         "    #1 0x2 in shrike::passes::(anonymous namespace)::Sweeper::Run(int) dce.cc:7:3\n"
                         "SUMMARY: AddressSanitizer: heap-buffer-overflow stl_vector.h:1 in back\n",
                         "pass")
                ->signature(),
            "crash/pass/heap-buffer-overflow in Sweeper::Run");
}

}  // namespace
}  // namespace shrike::validate

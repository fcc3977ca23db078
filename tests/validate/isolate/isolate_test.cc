#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>

#include "validate/finding/foreign_text.h"
#include "validate/isolate/service.h"

namespace shrike::validate {
namespace {

TEST(PoolTest, ACrashOrAHangIsBlamedOnItsStepAndStopsNothingElse) {
  const auto task = [](size_t index) {
    this_worker::Enter("", index == 0 ? "spinning" : "working");
    for (volatile bool spin = index == 0; spin;) {
    }
    if (index == 2) std::raise(SIGSEGV);
    return std::to_string(index);
  };
  std::vector<std::string> results;
  RunPool(4, {.processes = 2, .step_seconds = 0.1}, task, [&](size_t, const Answer<std::string>& answer) {
    results.push_back(answer ? *answer : answer.error().finding.signature());
  });
  EXPECT_THAT(results, ::testing::ElementsAre("hang/spinning/timeout", "1", "crash/working/Segmentation fault", "3"));
}

TEST(ServiceTest, OneWorkerServesManyRequestsAndLeavesWhatItHeld) {
  Service<int, pid_t> service([](int request) {
    this_worker::Hold("the input");
    if (request == 1) Unsupported("not that");
    if (request == 2) std::abort();
    return getpid();
  });
  const pid_t worker = service.Call(0).value();
  EXPECT_NE(worker, getpid());
  EXPECT_EQ(Guard([&] { return service.Call(1); }).error().message, "not that");
  EXPECT_EQ(service.Call(0).value(), worker);
  EXPECT_EQ(service.Call(2).error().held, "the input");
  EXPECT_NE(service.Call(0).value(), worker);
}

TEST(ServiceTest, AFindingCrossesWhole) {
  const auto answer = CallApart([]() -> bool {
    throw Found{{FindingKind::kWrongResult, "a/b", "c / d", "e\nf", {.words = {"g"}, .memory = {{1, 2, 3, {4}, {5}}}}}};
  });
  const Finding& finding = answer.error().finding;
  EXPECT_EQ(finding.step, "a/b");
  EXPECT_EQ(finding.message, "e\nf");
  EXPECT_EQ(finding.evidence.memory->actual, Bytes{5});
}

TEST(ProcessTest, ALogKeepsOnlyItsEnds) {
  Process process([] {
    std::fputs("first", stderr);
    for (int block = 0; block < 400; ++block) std::fputs(std::string(1 << 16, 'x').c_str(), stderr);
    std::fputs("last", stderr);
  });
  while (!process.Ended()) WaitForAny(process.descriptors(), 1);
  EXPECT_THAT(process.log(), ::testing::AllOf(::testing::StartsWith("first"), ::testing::EndsWith("last")));
  EXPECT_LT(process.log().size(), 256 << 10);
}

TEST(ForeignTextTest, ReadsTheReportsOfSanitizers) {
  EXPECT_FALSE(ReadSanitizerReport("SUMMARY: 100 runs\n"));
  EXPECT_EQ(
      ReadSanitizerReport("==1== ERROR: libFuzzer: timeout after 25 seconds\nSUMMARY: libFuzzer: timeout\n")->kind,
      FindingKind::kHang);
  EXPECT_EQ(ReadSanitizerReport("==1==ERROR: AddressSanitizer: heap-buffer-overflow on address 0x1\n"
                                "    #0 0x1 in std::vector<int>::back() stl_vector.h:1\n"
                                "    #1 0x2 in shrike::passes::(anonymous namespace)::Sweeper::Run(int) dce.cc:7:3\n"
                                "SUMMARY: AddressSanitizer: heap-buffer-overflow stl_vector.h:1 in back\n")
                ->cause,
            "heap-buffer-overflow in Sweeper::Run");
}

}  // namespace
}  // namespace shrike::validate

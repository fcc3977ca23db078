// Replays every file of the corpus. This suite runs twice: as it is, and under the sanitizers.
#include "fuzz/triage/replay.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cctype>

#include "runtime/base/file.h"
#include "validate/job/load.h"
#include "validate/subjects/shrike/shrike.h"

namespace shrike {
namespace {

class ReplayTest : public ::testing::TestWithParam<std::string> {};

TEST_P(ReplayTest, HasNoFinding) {
  const validate::Report report = Replay(fuzz::ReadNamedInput(GetParam()), {validate::OwnSubjects()});
  ASSERT_FALSE(report.finding) << report.message << '\n' << Describe(report.finding->evidence);
  // The input of a bug may well compare nothing, or be past a limit. A seed must be of use.
  if (GetParam().starts_with("corpus/regressions/") || GetParam().starts_with("corpus/others/")) return;
  EXPECT_EQ(report.verdict, validate::Verdict::kPass) << report.message;
  EXPECT_GT(report.compared, 0) << report.message;
}

std::string TestName(const ::testing::TestParamInfo<std::string>& info) {
  std::string name = info.param;
  std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  return name;
}

INSTANTIATE_TEST_SUITE_P(Corpus, ReplayTest, ::testing::ValuesIn(validate::ListInputs("corpus")), TestName);

}  // namespace
}  // namespace shrike

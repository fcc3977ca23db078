// Replays every file of the corpus. This suite runs twice: as it is, and under the sanitizers.
#include "fuzz/triage/replay.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cctype>

#include "fuzz/targets/target.h"
#include "runtime/base/file.h"
#include "validate/job/load.h"
#include "validate/pipeline/check.h"

namespace shrike {
namespace {

class ReplayTest : public ::testing::TestWithParam<std::string> {};

// The bugs of other compilers go through ours too.
TEST_P(ReplayTest, HasNoFinding) {
  const bool listed = GetParam().starts_with("corpus/others/");
  const fuzz::NamedInput input = fuzz::ReadNamedInput(GetParam());
  const std::optional<validate::Finding> in_a_reader = fuzz::TestReaders(input.contents);
  ASSERT_FALSE(in_a_reader) << in_a_reader->message;
  Result<std::vector<validate::Job>> jobs = validate::LoadJobs(input.name, input.contents);
  if (jobs && listed) {
    jobs->front().subjects = validate::Job().subjects;
    for (Case& launch : jobs->front().cases) launch.subgroup_size = Case().subgroup_size;
  }
  const validate::Report report = CheckAll(jobs);
  ASSERT_FALSE(report.finding) << report.message << '\n' << Describe(report.finding->evidence);
  // The input of a bug may compare nothing. A seed must be of use.
  if (listed || GetParam().starts_with("corpus/regressions/")) {
    EXPECT_LE(report.verdict, validate::Verdict::kPass) << report.message;
  } else {
    EXPECT_GT(report.compared, 0) << report.message;
  }
}

std::string TestName(const ::testing::TestParamInfo<std::string>& info) {
  std::string name = info.param;
  std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  return name;
}

INSTANTIATE_TEST_SUITE_P(Corpus, ReplayTest, ::testing::ValuesIn(validate::ListInputs("corpus")), TestName);

}  // namespace
}  // namespace shrike

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "runtime/amber/run.h"
#include "runtime/base/file.h"
#include "validate/engines/engines.h"
#include "validate/job/load.h"

namespace shrike {
namespace {

class ScriptsTest : public ::testing::TestWithParam<std::string_view> {
 protected:
  static Result<amber::Outcome> RunText(const std::string& text) {
    validate::Blame blame;
    return RunScript(amber::ParseScript(text).value(), *validate::MakeEngine(GetParam(), blame));
  }
};

TEST_P(ScriptsTest, TheCorpusMeetsItsExpectations) {
  const std::vector<std::string> paths = validate::ListInputs("corpus/scripts");
  ASSERT_GE(paths.size(), 10);
  for (const std::string& path : paths) {
    const Result<amber::Outcome> outcome = RunText(DecodeText(ReadFile(path).value()));
    // That machine has no images, no addresses, and only values of 32 bits.
    const bool is_beyond_vec4 =
        path.contains("cooperative") ||
        (!outcome && (outcome.error().message.ends_with("no images") || outcome.error().message.ends_with(" bits")));
    if (GetParam() == "vec4" && is_beyond_vec4) continue;
    ASSERT_TRUE(outcome) << path << ": " << outcome.error().message;
    EXPECT_THAT(outcome->failures, ::testing::IsEmpty()) << path;
    EXPECT_GT(outcome->expectations, 0) << path;
  }
}

TEST_P(ScriptsTest, OneChangedWordFails) {
  std::string text = DecodeText(ReadFile("corpus/scripts/flow_002.amber").value());
  text[text.find_last_of("0123456789")] ^= 1;
  EXPECT_THAT(RunText(text).value().failures, ::testing::SizeIs(1));
}

INSTANTIATE_TEST_SUITE_P(Engines, ScriptsTest, ::testing::ValuesIn(validate::kEngineNames));

}  // namespace
}  // namespace shrike

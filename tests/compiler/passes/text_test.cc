// Runs the .sir files under this folder. Each names its steps in a line "# steps: a b:option=1", and ends with the
// expected result, in comments after "# expected:". Each is executed too, after every step and as machine code. A line
// "# state: {...}" gives device state, as a case file does.
//
// To rewrite the expected results: SHRIKE_UPDATE=1 ./dev bazel run //tests/compiler/passes:passes_test
#include "compiler/ir/text.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <ranges>
#include <set>
#include <string>
#include <vector>

#include "compiler/passes/pass.h"
#include "oracle/inputs/make_case.h"
#include "oracle/inputs/make_state.h"
#include "oracle/ir/reflect.h"
#include "runtime/base/file.h"
#include "runtime/store/case_json.h"
#include "validate/ir/validator.h"
#include "validate/pipeline/check.h"

namespace shrike::passes {
namespace {

constexpr std::string_view kSteps = "# steps: ";
constexpr std::string_view kState = "# state: ";
constexpr std::string_view kExpected = "# expected:\n";

std::vector<std::string> TestFiles() {
  std::vector<std::string> paths;
  for (const auto& entry : std::filesystem::recursive_directory_iterator("tests/compiler/passes")) {
    if (entry.path().extension() == ".sir") paths.push_back(entry.path());
  }
  std::ranges::sort(paths);
  return paths;
}

struct TextCase {
  std::string input;
  std::string expected;
  ir::Shader shader;
  std::vector<Step> steps;
  SharedState state = {};
};

template <typename T>
T ValueOf(Result<T> result) {
  if (!result) throw std::runtime_error(result.error().message);
  return *std::move(result);
}

TextCase Load(const std::string& path) {
  const std::string text = DecodeText(ValueOf(ReadFile(path)));
  const size_t split = std::min(text.find(kExpected), text.size());
  TextCase test{text.substr(0, split), text.substr(split), ValueOf(validate::LoadIr(text)), {}};
  std::string_view steps = std::string_view(text).substr(text.find(kSteps)).substr(kSteps.size());
  for (const auto word : std::views::split(steps.substr(0, steps.find('\n')), ' ')) {
    test.steps.push_back(ValueOf(ParseStep(std::string_view(word.begin(), word.end()))));
  }
  if (const size_t line = text.find(kState); line != std::string::npos) {
    const size_t start = line + kState.size();
    test.state = ValueOf(ReadState(text.substr(start, text.find('\n', start) - start)));
  }
  return test;
}

// Without state, the pipeline makes its own.
std::vector<Case> CasesOf(const TextCase& test) {
  std::vector<Case> cases;
  for (uint64_t seed = 0; seed < 4 && !test.state.empty(); ++seed) {
    const oracle::InputStyle style = seed < 2 ? oracle::InputStyle::kSmall : oracle::InputStyle::kMixed;
    oracle::InstallState(*test.state, seed,
                         cases.emplace_back(ValueOf(MakeCase(oracle::Reflect(test.shader), seed, style))));
  }
  return cases;
}

// Gives the names of the steps that made a change.
std::set<std::string_view> Apply(TextCase& test) {
  std::set<std::string_view> progress;
  analysis::Analyses analyses(test.shader);
  RewriteLog log;
  const ApplyStep apply = [&](const Step& step) {
    const bool changed = RunStep(step, test.shader, analyses, log, &*test.state);
    if (const auto kind = step.pass->moves) test.state = SharedState(test.state->Without(*kind));
    return changed;
  };
  for (const Step& step : test.steps) {
    if (ApplyWithPrerequisites(step, test.shader, apply)) progress.insert(step.pass->name);
  }
  return progress;
}

std::string AsExpectation(const ir::Shader& shader) {
  std::string comments(kExpected);
  const std::string text = Print(shader);
  // The first line is the version.
  for (const auto line : std::views::split(text, '\n') | std::views::drop(1)) {
    if (!line.empty()) comments += fmt::format("# {}\n", std::string_view(line.begin(), line.end()));
  }
  return comments;
}

class TextTest : public ::testing::TestWithParam<std::string> {};

TEST_P(TextTest, GivesTheExpectedIr) {
  TextCase test = Load(GetParam());
  Apply(test);
  const std::string actual = AsExpectation(test.shader);
  const char* workspace = std::getenv("BUILD_WORKSPACE_DIRECTORY");
  if (std::getenv("SHRIKE_UPDATE") != nullptr && workspace != nullptr) {
    ASSERT_TRUE(WriteFile(fmt::format("{}/{}", workspace, GetParam()), AsBytes(test.input + actual)));
    return;
  }
  EXPECT_EQ(actual, test.expected);
}

TEST_P(TextTest, PassesTheCheckedPipeline) {
  const TextCase test = Load(GetParam());
  validate::SubjectOptions steps;
  for (const Step& step : test.steps) steps.push_back(FormatStep(step));
  const validate::Report report =
      validate::Check({test.shader, CasesOf(test), {validate::PassesUse(steps), validate::Gfx10Use()}});
  EXPECT_EQ(VerdictName(report.verdict), "pass")
      << report.message << (report.finding ? Describe(report.finding->evidence) : "");
}

INSTANTIATE_TEST_SUITE_P(Passes, TextTest, ::testing::ValuesIn(TestFiles()),
                         [](const auto& info) { return std::filesystem::path(info.param).stem().string(); });

TEST(TextTests, EveryPassMakesProgressInOne) {
  std::set<std::string_view> tested;
  for (const std::string& path : TestFiles()) {
    TextCase test = Load(path);
    tested.merge(Apply(test));
  }
  for (const Pass& pass : AllPasses()) EXPECT_TRUE(tested.contains(pass.name)) << pass.name << " needs a .sir test";
}

TEST(TextTests, TheStandardPipelineReachesAFixedPointOnEach) {
  for (const std::string& path : TestFiles()) {
    ir::Shader shader = Load(path).shader;
    analysis::Analyses analyses(shader);
    RewriteLog log;
    Optimize(shader, [&](const Step& step) { return RunStep(step, shader, analyses, log); });
    Simplify(shader, [&](const Step& step) {
      EXPECT_FALSE(RunStep(step, shader, analyses, log)) << step.pass->name << " on " << path;
      return false;
    });
  }
}

}  // namespace
}  // namespace shrike::passes

// Reading, writing and running steps.
#include <algorithm>
#include <charconv>
#include <ranges>
#include <set>
#include <tuple>
#include <utility>

#include "compiler/ir/binary.h"
#include "compiler/ir/walk.h"
#include "compiler/passes/common/tree.h"
#include "compiler/passes/pass.h"
#include "runtime/base/suggest.h"

namespace shrike::passes {
namespace {

std::vector<std::string_view> Split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (const auto piece : std::views::split(text, separator)) pieces.emplace_back(piece.begin(), piece.end());
  return pieces;
}

// The end of the message for a name that no row has.
template <typename Rows>
std::string SuggestRow(std::string_view name, const Rows& rows) {
  std::vector<std::string_view> names;
  names.reserve(rows.size());
  for (const auto& row : rows) names.push_back(row.name);
  return Suggest(name, names);
}

void SetOption(Step& step, std::string_view setting) {
  const std::vector<PassOption>& options = step.pass->options;
  const std::string_view name = setting.substr(0, setting.find('='));
  const auto option = std::ranges::find(options, name, &PassOption::name);
  if (option == options.end())
    Reject("the pass {} has no option \"{}\"{}", step.pass->name, name, SuggestRow(name, options));

  const std::string_view digits = setting.substr(std::min(name.size() + 1, setting.size()));
  const char* const last = digits.data() + digits.size();
  uint32_t value = 0;
  const auto [end, error] = std::from_chars(std::to_address(digits.begin()), last, value);
  if (error != std::errc() || end != last || value > option->max) {
    Reject("the option {} of {} takes a number from 0 to {}", name, step.pass->name, option->max);
  }
  step.options[option - options.begin()] = value;
}

void CheckNesting(const ir::Shader& shader, std::string_view pass) {
  for (const ir::FunctionId function : shader.functions.ids()) {
    if (Height(shader, shader[function].body) > ir::kMaxNesting) {
      Unsupported("after {}, control flow is nested deeper than the limit of {}", pass, ir::kMaxNesting);
    }
  }
}

const Pass& Establisher(Property property) {
  for (const Pass& pass : AllPasses()) {
    if (std::ranges::count(pass.establishes, property) != 0) return pass;
  }
  SHRIKE_FAIL("no pass establishes {}", PropertyName(property));
}

std::vector<Step> ParseSteps(std::string_view text) {
  std::vector<Step> steps;
  for (const std::string_view word : Split(text, ' ')) {
    if (word.empty()) continue;
    Result<Step> step = ParseStep(word);
    SHRIKE_CHECK(step, "{}", step.error().message);
    steps.push_back(*std::move(step));
  }
  return steps;
}

}  // namespace

Step DefaultStep(const Pass& pass) {
  Step step{.pass = &pass};
  for (const PassOption& option : pass.options) step.options.push_back(option.default_value);
  return step;
}

Result<Step> ParseStep(std::string_view text, const Pass* outside) {
  return Guard([&] {
    const std::string_view name = text.substr(0, text.find(':'));
    const bool is_outside = outside != nullptr && outside->name == name;
    const auto pass = std::ranges::find(AllPasses(), name, &Pass::name);
    if (!is_outside && pass == AllPasses().end())
      Reject("there is no pass named \"{}\"{}", name, SuggestRow(name, AllPasses()));
    Step step = DefaultStep(is_outside ? *outside : *pass);
    for (const std::string_view setting : Split(text, ':') | std::views::drop(1)) SetOption(step, setting);
    return step;
  });
}

std::string FormatStep(const Step& step) {
  std::string text(step.pass->name);
  for (size_t i = 0; i < step.options.size(); ++i) {
    const PassOption& option = step.pass->options[i];
    if (step.options[i] != option.default_value) text += fmt::format(":{}={}", option.name, step.options[i]);
  }
  return text;
}

bool RunStep(const Step& step, ir::Shader& shader, analysis::Analyses& analyses, RewriteLog& log,
             const DeviceState* state) {
  SHRIKE_CHECK(step.options.size() == step.pass->options.size());
  PassContext context{shader, analyses, step.options, log, state};
  if (!step.pass->run(context)) return false;
  analyses.Invalidate(step.pass->preserves);
  if ((step.pass->preserves & analysis::kDominance) == 0) CheckNesting(shader, step.pass->name);
  return true;
}

bool ApplyWithPrerequisites(const Step& step, const ir::Shader& shader, const ApplyStep& apply) {
  const std::vector<Property>& needs = step.pass->needs;
  // Establishing one property may undo another, so each time the search starts again.
  for (size_t attempts = 0;; ++attempts) {
    const auto missing = std::ranges::find_if_not(needs, [&](Property property) { return Holds(property, shader); });
    if (missing == needs.end()) return apply(step);
    SHRIKE_CHECK(attempts < needs.size() * needs.size(), "{} cannot get {}", step.pass->name, PropertyName(*missing));
    ApplyWithPrerequisites(DefaultStep(Establisher(*missing)), shader, apply);
  }
}

bool ApplySteps(std::string_view steps, const ir::Shader& shader, const ApplyStep& apply) {
  bool changed = false;
  for (const Step& step : ParseSteps(steps)) changed |= ApplyWithPrerequisites(step, shader, apply);
  return changed;
}

void ApplyUntilStable(std::string_view steps, const ir::Shader& shader, const ApplyStep& apply) {
  const std::vector<Step> round = ParseSteps(steps);
  // Nearly every shader is stable by then, and pays for no search for a cycle.
  constexpr size_t kUnwatchedRounds = 8;
  constexpr size_t kEndlessRounds = 8 * kMaxRounds;
  std::set<uint64_t> seen;
  size_t size = 0;
  // The last round may stop early, at the step that made the last change.
  for (size_t applied = 0, idle = 0; idle < round.size(); ++applied) {
    const size_t rounds = applied / round.size();
    if (applied % round.size() == 0 && rounds >= kUnwatchedRounds) {
      if (!seen.insert(HashBytes(Serialize(shader))).second || rounds == kEndlessRounds) {
        throw NoFixedPoint(
            std::string(round[(applied - idle - 1) % round.size()].pass->name),
            fmt::format("after {} rounds the passes still change the shader, and get no further", rounds));
      }
      const size_t before = std::exchange(size, AllInstrs(shader).size());
      if (rounds >= kMaxRounds && size < before) return;
    }
    idle = ApplyWithPrerequisites(round[applied % round.size()], shader, apply) ? 0 : idle + 1;
  }
}

}  // namespace shrike::passes

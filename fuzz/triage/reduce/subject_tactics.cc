// Tactics that shorten the way from the program to the finding.
#include <algorithm>

#include "fuzz/triage/reduce/tactic.h"
#include "validate/subjects/shrike/compile.h"

namespace shrike::fuzz {
namespace {

using passes::Step;
using validate::RunAlone;
using validate::SubjectOptions;
using validate::SubjectUse;

bool MayBecomeIr(Attempt& attempt) {
  return !attempt.options.keep_spirv && (std::holds_alternative<ir::Shader>(attempt.job().program) ||
                                         attempt.finding.step != validate::step::kFrontEnd);
}

// The program becomes the IR as it stood before a run of the guilty pass, which is then all that runs. For a back end
// that is the IR after all passes, and for a check that follows each pass, the IR after any.
void StartAtTheGuiltyStep(Attempt& attempt) {
  namespace step = validate::step;
  if (!MayBecomeIr(attempt)) return;
  validate::Job& job = attempt.job();
  const std::string_view guilty = attempt.finding.step;
  const bool follows_passes = std::ranges::count(std::array{step::kOracle, step::kValidator, step::kClone, step::kSweep,
                                                            step::kSerialize, step::kPrint},
                                                 guilty) != 0;
  const bool gated = FindUse(job.subjects, validate::subject::kGate) != nullptr;
  ir::Shader shader = Unwrap(validate::ToIr(job.program));
  try {
    if (follows_passes && attempt.Take()) throw SubjectOptions();
    ApplyPassesOf(job, shader, [&](const Step& next) {
      if (next.pass->name == guilty && attempt.Take()) throw SubjectOptions{FormatStep(next)};
      const bool changed = RunAlone(next, shader);
      if (changed && follows_passes && attempt.Take()) throw SubjectOptions();
      return changed;
    });
    if (!attempt.Take()) return;
    std::erase_if(job.subjects, [](const SubjectUse& use) { return use.name == validate::subject::kPasses; });
  } catch (SubjectOptions& rest) {
    job.subjects = {{std::string(gated ? validate::subject::kGate : validate::subject::kPasses), std::move(rest)}};
  }
  job.program = std::move(shader);
}

// The last is the guilty one, unless a check that follows it failed.
void DropSubjects(Attempt& attempt) {
  validate::SubjectUses& uses = attempt.job().subjects;
  std::erase_if(uses, [&](const SubjectUse& use) { return use.name != attempt.finding.subject && attempt.Take(); });
}

// The standard pipeline becomes a list of the passes that it runs.
void SpellOutPasses(Attempt& attempt) {
  SubjectUse* use = FindUse(attempt.job().subjects, validate::subject::kPasses);
  if (use == nullptr || *use != validate::PassesUse() || !attempt.Take()) return;
  use->options.clear();
  ir::Shader shader = Unwrap(validate::ToIr(attempt.job().program));
  passes::Optimize(shader, [&](const Step& next) {
    use->options.push_back(FormatStep(next));
    return RunAlone(next, shader);
  });
}

// Passes, flags and register budgets alike. An engine's option names its device, and stays.
void DropOptions(Attempt& attempt) {
  for (SubjectUse& use : attempt.job().subjects) {
    if (attempt.options.keep_spirv && use.options.size() == 1) continue;
    std::erase_if(use.options, [&](const std::string&) { return attempt.Take(); });
  }
}

// The program becomes the IR after the first few passes, or none of them.
void RunPassesAhead(Attempt& attempt) {
  validate::Job& job = attempt.job();
  SubjectUse* use = FindUse(job.subjects, validate::subject::kPasses);
  if (!MayBecomeIr(attempt) || use == nullptr) return;
  SubjectOptions& steps = use->options;
  const auto guilty = std::ranges::find(steps, attempt.finding.step,
                                        [](const std::string& text) { return text.substr(0, text.find(':')); });
  for (auto count = guilty - steps.begin(); count >= 0; --count) {
    if (!attempt.Take()) continue;
    ir::Shader shader = Unwrap(validate::ToIr(job.program));
    validate::Job ahead = {.subjects = {validate::PassesUse({steps.begin(), steps.begin() + count})},
                           .outside_pass = job.outside_pass};
    ApplyPassesOf(ahead, shader, [&](const Step& next) { return RunAlone(next, shader); });
    steps.erase(steps.begin(), steps.begin() + count);
    job.program = std::move(shader);
    return;
  }
}

void ResetPassOptions(Attempt& attempt) {
  if (attempt.options.keep_spirv) return;
  for (SubjectUse& use : attempt.job().subjects) {
    for (std::string& text : use.options) {
      if (text.contains(':') && attempt.Take()) text.erase(text.find(':'));
    }
  }
}

}  // namespace

Tactics SubjectTactics() {
  using enum Tactic::Pace;
  return {{StartAtTheGuiltyStep, kOpening}, {DropSubjects},    {DropOptions}, {SpellOutPasses, kSingly},
          {RunPassesAhead, kSingly},        {ResetPassOptions}};
}

}  // namespace shrike::fuzz

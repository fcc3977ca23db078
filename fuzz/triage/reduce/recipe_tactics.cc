// Tactics that shorten the way from the program to the finding.
#include <algorithm>

#include "fuzz/triage/reduce/tactic.h"
#include "validate/pipeline/compile.h"

namespace shrike::fuzz {
namespace {

using passes::Step;
using validate::RunAlone;
using Steps = std::vector<Step>;

bool MayBecomeIr(Attempt& attempt) {
  return std::holds_alternative<ir::Shader>(attempt.job().program) ||
         (!attempt.options.keep_spirv && attempt.finding.pass != validate::stage::kFrontEnd);
}

// The program becomes the IR as it stood before a run of the guilty pass, which is then the whole recipe. For the back
// end that is the IR after all passes, and for a check that follows each pass, the IR after any.
void StartAtTheGuiltyStage(Attempt& attempt) {
  namespace stage = validate::stage;
  if (!MayBecomeIr(attempt)) return;
  validate::Job& job = attempt.job();
  const std::string_view guilty = attempt.finding.pass;
  const bool follows_passes = std::ranges::count(std::array{stage::kOracle, stage::kValidator, stage::kClone,
                                                            stage::kSweep, stage::kSerialize, stage::kPrint},
                                                 guilty) != 0;
  ir::Shader shader = Unwrap(validate::ToIr(job.program));
  try {
    if (follows_passes && attempt.Take()) throw Steps();
    FollowRecipe(job.recipe, shader, [&](const Step& step) {
      if (step.pass->name == guilty && attempt.Take()) throw Steps{step};
      const bool changed = RunAlone(step, shader);
      if (changed && follows_passes && attempt.Take()) throw Steps();
      return changed;
    });
    if (!attempt.Take()) return;
    job.recipe.passes = Steps();
  } catch (Steps& rest) {
    job.recipe = {.passes = std::move(rest), .backend = std::nullopt};
  }
  job.program = std::move(shader);
}

void DropOutputs(Attempt& attempt) {
  validate::Recipe& recipe = attempt.job().recipe;
  if (recipe.backend && attempt.Take()) recipe.backend.reset();
  if (recipe.write_spirv && attempt.Take()) recipe.write_spirv = false;
}

// The standard pipeline becomes no passes, or a list of those that it runs.
void SpellOutPasses(Attempt& attempt) {
  validate::Job& job = attempt.job();
  if (job.recipe.passes) return;
  Steps steps;
  if (!attempt.Take()) {
    if (!attempt.Take()) return;
    ir::Shader shader = Unwrap(validate::ToIr(job.program));
    passes::Optimize(shader, [&](const Step& step) { return RunAlone(steps.emplace_back(step), shader); });
  }
  job.recipe.passes = std::move(steps);
}

void DropPasses(Attempt& attempt) {
  if (auto& steps = attempt.job().recipe.passes) std::erase_if(*steps, [&](const Step&) { return attempt.Take(); });
}

// Of spirv-opt. The last compiler of a route is the guilty one, and stays.
void DropSpirvOptFlags(Attempt& attempt) {
  std::optional<validate::Route>& route = attempt.job().route;
  if (!route) return;
  validate::Route shorter = *route;
  std::erase_if(shorter.spirv_opt, [&](const std::string&) { return attempt.Take(); });
  if (shorter != validate::Route()) route = std::move(shorter);
}

// The program becomes the IR after the first few passes, or none of them.
void RunPassesAhead(Attempt& attempt) {
  validate::Job& job = attempt.job();
  if (!MayBecomeIr(attempt) || !job.recipe.passes) return;
  Steps& steps = *job.recipe.passes;
  const auto guilty = std::ranges::find(steps, attempt.finding.pass, [](const Step& step) { return step.pass->name; });
  for (auto count = guilty - steps.begin(); count >= 0; --count) {
    if (!attempt.Take()) continue;
    ir::Shader shader = Unwrap(validate::ToIr(job.program));
    for (const Step& step : std::span(steps).first(count))
      ApplyWithPrerequisites(step, shader, [&](const Step& next) { return RunAlone(next, shader); });
    steps.erase(steps.begin(), steps.begin() + count);
    job.program = std::move(shader);
    return;
  }
}

void ResetOptions(Attempt& attempt) {
  validate::Recipe& recipe = attempt.job().recipe;
  if (recipe.backend && attempt.Take()) recipe.backend = backend::Options();
  if (!recipe.passes) return;
  for (Step& step : *recipe.passes) {
    if (attempt.Take()) step = DefaultStep(*step.pass);
  }
}

}  // namespace

Tactics RecipeTactics() {
  using enum Tactic::Pace;
  return {
      {StartAtTheGuiltyStage, kOpening}, {DropOutputs}, {SpellOutPasses, kSingly}, {DropPasses}, {DropSpirvOptFlags},
      {RunPassesAhead, kSingly},         {ResetOptions}};
}

}  // namespace shrike::fuzz

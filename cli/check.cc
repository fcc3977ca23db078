#include "validate/pipeline/check.h"

#include "cli/batch.h"
#include "cli/recipe.h"
#include "validate/job/load.h"

namespace shrike::cli {

ExitStatus Check(const CommonArguments& common, const CheckArguments& arguments) {
  const RecipeOverride recipe(arguments.recipe, common);
  const auto describe = [&](const std::string& path, validate::Report report) {
    const std::string reproducer = SaveReproducer(path, report, arguments.findings);
    Outcome outcome = OutcomeOf(path, report, VerdictName(report.verdict), reproducer, common.verbose);
    if (arguments.strict && report.verdict == validate::Verdict::kInconclusive) outcome.status = ExitStatus::kFailure;
    return outcome;
  };
  const auto process = [&](const std::string& path, const validate::StageListener& listener) {
    Result<std::vector<validate::Job>> jobs = recipe.Load(path);
    if (jobs && arguments.seed) {
      for (validate::Job& job : *jobs) job.seed = *arguments.seed;
    }
    validate::Others others(OptionsOf(common.others));
    return describe(path, others.CheckAll(jobs, {.fast = arguments.fast, .listener = listener}));
  };
  return RunBatch(common, ExpandPaths(common, validate::HasInputExtension), {process, describe});
}

}  // namespace shrike::cli

#include "validate/pipeline/check.h"

#include <utility>

#include "oracle/search/search.h"
#include "validate/judge/job_state.h"
#include "validate/pipeline/searched_check.h"
#include "validate/pipeline/unvalidated.h"

namespace shrike::validate {
namespace {

Report RunPipeline(const Job& job, const CheckOptions& options) {
  const auto* module = std::get_if<SpirvProgram>(&job.program);
  Report report;
  if (IsSearched(job, options) &&
      (!options.steering.empty() || (module != nullptr && oracle::NeedsSpecialization(*module)))) {
    report = CheckSteered(job, options);
  } else if (!options.steering.empty()) {
    return ReportOf(
        Error{Error::Kind::kInvalid, "it brings its own cases, and only those of a bare shader can be steered"});
  } else {
    Pipeline pipeline(job, options);
    pipeline.RunAll();
    report = SearchFurther(job, options, pipeline);
  }
  if (options.fast && report.finding) {
    CheckOptions full = options;
    full.fast = false;
    if (Report pinned = RunPipeline(job, full); pinned.finding) return pinned;
  }
  return report;
}

}  // namespace

Report Check(const Job& job, const CheckOptions& options) {
  const bool validated = job.validation == Validation::kStrict || !std::holds_alternative<SpirvProgram>(job.program);
  return validated ? RunPipeline(job, options) : CheckUnvalidated(job, options, RunPipeline);
}

Report CheckAll(const Result<std::vector<Job>>& jobs, const CheckOptions& options) {
  if (!jobs) return ReportOf(jobs.error());
  if (jobs->empty()) return {.message = "it runs no shader"};
  Report report;
  for (const Job& job : *jobs) {
    if (!report.finding) report.Merge(Check(job, options));
  }
  return report;
}

std::vector<Case> SeededCases(const Job& job, oracle::Precision rules) {
  Blame blame;
  Judge judge({rules}, job.seed, blame);
  judge.RunFirst(job.program, {}, CheckOptions().fuel, KindsMovedBy(job));
  return judge.Cases();
}

}  // namespace shrike::validate

#include "validate/pipeline/check.h"

#include <utility>

#include "validate/judge/job_state.h"
#include "validate/pipeline/pipeline.h"

namespace shrike::validate {

Report Check(const Job& job, const CheckOptions& options) {
  Pipeline pipeline(job, options);
  for (const SubjectUse& use : job.subjects) pipeline.Run(use);
  pipeline.Finish();
  if (options.fast && pipeline.report().finding) {
    CheckOptions full = options;
    full.fast = false;
    if (Report pinned = Check(job, full); pinned.finding) return pinned;
  }
  return pipeline.report();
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

#include "validate/pipeline/check.h"

#include "cli/batch.h"
#include "cli/subject_arguments.h"
#include "validate/job/load.h"

namespace shrike::cli {

ExitStatus Check(const CommonArguments& common, const CheckArguments& arguments) {
  const ChosenSubjects chosen(common);
  const auto process = [&](const std::string& path) {
    Result<std::vector<validate::Job>> jobs = chosen.Load(path);
    if (jobs && arguments.seed) {
      for (validate::Job& job : *jobs) job.seed = *arguments.seed;
    }
    return CheckAll(jobs, {.subjects = &chosen.subjects(), .fast = arguments.fast});
  };
  const auto describe = [&](const std::string& path, validate::Report report) {
    const std::string reproducer = SaveReproducer(path, report, arguments.findings);
    Outcome outcome = OutcomeOf(path, report, VerdictName(report.verdict), reproducer, common.verbose);
    if (arguments.strict && report.verdict == validate::Verdict::kInconclusive) outcome.status = ExitStatus::kFailure;
    return outcome;
  };
  return RunBatch(common, ExpandPaths(common, validate::HasInputExtension), {process, describe});
}

}  // namespace shrike::cli

#include "validate/pipeline/check.h"

#include "cli/batch.h"
#include "cli/steering.h"
#include "cli/subject_arguments.h"
#include "validate/job/load.h"

namespace shrike::cli {

ExitStatus CheckFiles(const CommonArguments& common, const CheckArguments& arguments, const validate::Listing& listing,
                      const std::function<validate::Report(const std::string& path)>& process, bool needs_pass) {
  if (!arguments.steering.saved_cases.empty() && listing.files.size() != 1) Reject("--save-cases takes one file");
  std::vector<fuzz::CiResult> results;
  const auto describe = [&](const std::string& path, validate::Report report) {
    const std::string reproducer = SaveReproducer(path, report, arguments.findings);
    Outcome outcome = OutcomeOf(path, report, VerdictOf(report), reproducer, common.verbose);
    if (needs_pass && report.verdict <= validate::Verdict::kPass && !report.passed())
      outcome.status = ExitStatus::kBadInput;
    if (arguments.strict && !report.passed()) {
      if (report.partial()) report.message = "partial: " + report.shortfall;
      outcome.status = ExitStatus::kFailure;
      report.verdict = validate::Verdict::kFinding;
    }
    report.reproducer.clear();
    results.emplace_back(path, true, std::move(report), reproducer);
    return outcome;
  };
  const Result<ExitStatus> status = Guard([&] { return RunBatch(common, listing, {process, describe}); });
  WriteCiFiles(arguments.ci, needs_pass ? "diff" : "check", results);
  return Unwrap(status);
}

ExitStatus Check(const CommonArguments& common, const CheckArguments& arguments) {
  const ChosenSubjects chosen(common);
  const validate::CheckOptions options = {.subjects = &chosen.subjects(),
                                          .fast = arguments.fast,
                                          .steering = ReadSteering(arguments.steering),
                                          .explains = true};
  return CheckFiles(common, arguments, ExpandPaths(common, validate::HasInputExtension), [&](const std::string& path) {
    std::string script_failure;
    Result<std::vector<validate::Job>> jobs = chosen.Load(path, &script_failure);
    if (jobs && arguments.seed) {
      for (validate::Job& job : *jobs) job.seed = *arguments.seed;
    }
    validate::Report report = CheckAndSave(arguments.steering, options,
                                           [&](const validate::CheckOptions& with) { return CheckAll(jobs, with); });
    if (!script_failure.empty()) report.Merge({.verdict = validate::Verdict::kFinding, .message = script_failure});
    return report;
  });
}

}  // namespace shrike::cli

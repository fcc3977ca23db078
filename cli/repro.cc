#include <filesystem>

#include "cli/batch.h"
#include "cli/input.h"
#include "cli/subject_arguments.h"
#include "fuzz/triage/amber_export.h"
#include "fuzz/triage/bug_report.h"
#include "fuzz/triage/store.h"
#include "runtime/base/file.h"
#include "runtime/source/shader_file.h"
#include "validate/isolate/service.h"
#include "validate/job/load.h"

namespace shrike::cli {
namespace {

// Artifacts have no extension, and nor do the files of a campaign's corpus.
bool IsReplayable(std::string_view path) { return validate::HasInputExtension(path) || FileExtension(path).empty(); }

// Of a file with several shaders, the one with the finding, or else the first.
validate::Job JobOfReport(const std::string& path, const ChosenSubjects& chosen, const validate::Report& report) {
  if (!report.reproducer.empty()) return Unwrap(validate::ReadCaseFile(AsBytes(report.reproducer)));
  std::vector<validate::Job> jobs = Unwrap(chosen.Load(path));
  if (jobs.empty()) Unsupported("it runs no shader");
  return std::move(jobs.front());
}

// The input may crash the code that writes about it.
Result<void> WriteApart(const std::function<void()>& write) {
  return Guard([&] {
    const auto answer = validate::CallApart([&] { return write(), true; });
    if (!answer) Unsupported("{}", ReportOf(answer.error().finding).message);
  });
}

}  // namespace

ExitStatus Repro(const CommonArguments& common, const ReproArguments& arguments) {
  const validate::Listing listing = ExpandPaths(common, IsReplayable);
  const bool one_file = listing.files == std::vector{common.paths.front()};
  if (!arguments.amber.empty() && !one_file) Reject("--amber takes one file");
  if (!arguments.report.empty() && !one_file) Reject("--report takes one file");
  const ChosenSubjects chosen(common, /*completes=*/true);
  const bool verbose = common.verbose || one_file;

  const auto process = [&](const std::string& path) {
    const Result<fuzz::NamedInput> input = Guard([&] { return ReadInput(path, common.stdin_name); });
    if (!input) return validate::ReportOf(input.error());
    validate::Report report = Replay(*input, chosen.bench(), fuzz::LoadDescription(path));
    if (verbose) fuzz::Explain(report);
    return report;
  };
  const auto describe = [&](const std::string& path, const validate::Report& report) {
    const bool fixed = report.verdict == validate::Verdict::kPass;
    JsonFields fields;
    std::string notes;
    bool complete = fixed || report.finding;
    if (!arguments.amber.empty()) {
      const Result<void> exported = WriteApart([&] {
        const std::string script = Unwrap(fuzz::ExportAmber(JobOfReport(path, chosen, report)));
        Unwrap(WriteFile(arguments.amber, AsBytes(script)), arguments.amber);
      });
      const std::string note = exported
                                   ? arguments.amber
                                   : fmt::format("{}: {}", VerdictName(validate::ReportOf(exported.error()).verdict),
                                                 exported.error().message);
      fields.emplace_back(exported ? "amber" : "amber_error", note);
      notes += fmt::format("  amber: {}\n", note);
      complete = complete && exported;
    }
    if (!arguments.report.empty()) {
      const Result<void> written = WriteApart([&] {
        Unwrap(fuzz::WriteBugReport(JobOfReport(path, chosen, report), chosen.subjects(), arguments.report));
      });
      notes += fmt::format("  report: {}\n", written ? (std::filesystem::path(arguments.report) / "report.md").native()
                                                     : written.error().message);
      complete = complete && written;
    }
    Outcome outcome = OutcomeOf(path, report,
                                report.finding ? "still failing"
                                : fixed        ? "fixed"
                                               : VerdictName(report.verdict),
                                path, verbose, fields);
    outcome.text += notes;
    if (!complete) outcome.status = Worse(outcome.status, ExitStatus::kBadInput);
    return outcome;
  };
  return RunBatch(common, listing, {process, describe});
}

}  // namespace shrike::cli

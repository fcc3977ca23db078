#include "cli/batch.h"
#include "cli/input.h"
#include "cli/installation.h"
#include "cli/recipe.h"
#include "fuzz/campaign/replay.h"
#include "fuzz/others/bug_report.h"
#include "fuzz/targets/target.h"
#include "fuzz/triage/amber_export.h"
#include "fuzz/triage/explain.h"
#include "runtime/base/file.h"
#include "runtime/source/shader_file.h"
#include "validate/job/load.h"

namespace shrike::cli {
namespace {

// Artifacts have no extension, and nor do the files of a campaign's corpus.
bool IsReplayable(std::string_view path) { return validate::HasInputExtension(path) || FileExtension(path).empty(); }

// The sanitizers go first, since they describe a crash better than the bare signal does.
validate::Report ReplayOurs(const std::string& path, std::string_view stdin_name,
                            const validate::StageListener& listener) {
  const Result<Bytes> contents = ReadInput(path);
  if (!contents) return validate::ReportOf(contents.error());
  if (std::optional<validate::Finding> finding = fuzz::ReplaySanitized(FuzzersFolder(), *contents))
    return ReportOf(*std::move(finding));
  const Result<std::string_view> name = KindName(path, *contents, stdin_name);
  return name ? fuzz::Replay(*name, *contents, listener) : validate::ReportOf(name.error());
}

// The job that a report is about, where that is known; else all of the file's.
std::vector<validate::Job> JobsOfReport(const std::string& path, const RecipeOverride& recipe,
                                        const validate::Report& report) {
  if (!report.reproducer.empty()) return {Unwrap(validate::ReadCaseFile(AsBytes(report.reproducer)))};
  std::vector<validate::Job> jobs = Unwrap(recipe.Load(path));
  if (jobs.empty()) Unsupported("it runs no shader");
  return jobs;
}

void AddExplanation(const std::string& path, const RecipeOverride& recipe, validate::Report& report) {
  if (!report.finding || report.finding->kind != validate::FindingKind::kWrongResult) return;
  // A failure to explain must not hide the finding.
  validate::Blame().Catch([&] {
    for (const validate::Job& job :
         Guard([&] { return JobsOfReport(path, recipe, report); }).value_or(std::vector<validate::Job>()))
      report.finding->detail += fuzz::ExplainWrongResult(job, *report.finding);
  });
}

// Of a file with several shaders, the one with the finding, or else the first.
Result<void> ExportScript(const std::string& path, const RecipeOverride& recipe, const validate::Report& report,
                          const std::string& output) {
  return Guard([&] {
    Unwrap(WriteFile(output, AsBytes(Unwrap(fuzz::ExportAmber(JobsOfReport(path, recipe, report).front())))), output);
  });
}

}  // namespace

ExitStatus Repro(const CommonArguments& common, const ReproArguments& arguments) {
  const std::vector<std::string> files = ExpandPaths(common, IsReplayable, /*allow_none=*/true);
  const bool one_file = files == std::vector{common.paths.front()};
  if (!arguments.amber.empty() && !one_file) Reject("--amber takes one file");
  if (!arguments.report.empty() && !one_file) Reject("--report takes one file");
  const RecipeOverride recipe({}, common);
  const validate::OthersOptions others = OptionsOf(common.others);
  const bool verbose = common.verbose || one_file;
  const auto describe = [&](const std::string& path, const validate::Report& report) {
    const std::string_view word = report.finding                               ? "still failing"
                                  : report.verdict <= validate::Verdict::kPass ? "fixed"
                                                                               : VerdictName(report.verdict);
    if (arguments.amber.empty()) return OutcomeOf(path, report, word, path, verbose);
    const Result<void> exported = ExportScript(path, recipe, report, arguments.amber);
    const std::string note = exported ? arguments.amber
                                      : fmt::format("{}: {}", VerdictName(validate::ReportOf(exported.error()).verdict),
                                                    exported.error().message);
    Outcome outcome = OutcomeOf(path, report, word, path, verbose, {{exported ? "amber" : "amber_error", note}});
    outcome.text += fmt::format("  amber: {}\n", note);
    if (!exported) outcome.status = Worse(outcome.status, ExitStatus::kBadInput);
    return outcome;
  };
  const auto process = [&](const std::string& path, const validate::StageListener& listener) {
    const bool ours = !recipe.names_others() && !validate::HasRoute(ReadInput(path).value_or(Bytes()));
    validate::Report report = ours ? ReplayOurs(path, common.stdin_name, listener)
                                   : validate::Others(others).CheckAll(recipe.Load(path), {.listener = listener});
    if (verbose && ours) AddExplanation(path, recipe, report);
    Outcome outcome = describe(path, report);
    if (arguments.report.empty()) return outcome;
    const Result<void> written = Guard(
        [&] { Unwrap(fuzz::WriteBugReport(JobsOfReport(path, recipe, report).at(0), others, arguments.report)); });
    outcome.text += fmt::format("  report: {}\n", written ? arguments.report + "/report.md" : written.error().message);
    if (!written) outcome.status = Worse(outcome.status, ExitStatus::kBadInput);
    return outcome;
  };
  return RunBatch(common, files, {process, describe});
}

}  // namespace shrike::cli

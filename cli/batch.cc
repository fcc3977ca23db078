#include "cli/batch.h"

#include <fmt/ranges.h>

#include <filesystem>
#include <map>

#include "cli/input.h"
#include "cli/installation.h"
#include "cli/terminal.h"
#include "compiler/passes/algebraic/algebraic.h"
#include "runtime/base/file.h"
#include "runtime/source/glsl.h"
#include "validate/isolate/service.h"
#include "validate/job/load.h"

namespace shrike::cli {

using validate::Verdict;

namespace {

constexpr size_t kManyFiles = 32;

// An outcome's text starts with "PATH: VERDICT".
void WriteColoured(std::FILE* stream, const std::string& path, const Outcome& outcome) {
  const std::string start = fmt::format("{}: {}", Printable(path), outcome.verdict);
  Write(stream, fmt::format("{}: {}", Printable(path), Coloured(outcome.verdict, outcome.status, stream)));
  Say(stream, std::string_view(outcome.text).substr(start.size()));
}

}  // namespace

validate::Listing ExpandPaths(const CommonArguments& common, validate::WantsFile wanted) {
  validate::Listing listing;
  for (const std::string& path : common.paths) {
    if (path == kStandardStream) {
      listing.files.push_back(path);
    } else {
      AddInputs(listing, path, wanted, common.source);
    }
  }
  if (!listing.files.empty()) return listing;
  SayPassedOver(listing);
  Reject("{}: there is no input for this command here", fmt::join(common.paths, ", "));
}

void SayPassedOver(const validate::Listing& listing) {
  if (!listing.passed_over.empty()) Write(stderr, fmt::format("passed over {}\n", listing.DescribePassedOver()));
}

ExitStatus RunBatch(const CommonArguments& common, const validate::Listing& listing, const Batch& batch) {
  const std::vector<std::string>& files = listing.files;
  ExitStatus status = ExitStatus::kSuccess;
  std::map<std::string, size_t> counts;
  bool checked = false;
  StatusLine progress;
  const auto done = [&](size_t index, validate::Answer<validate::Report> answer) {
    const Outcome outcome =
        batch.describe(files[index], answer ? *std::move(answer) : ReportOf(answer.error().finding));
    progress.Clear();
    if (common.json) Write(stdout, outcome.json);
    if (!common.json || common.verbose) WriteColoured(TextStream(common), files[index], outcome);
    if (index + 1 < files.size()) progress.Show(fmt::format("{} of {} files done", index + 1, files.size()));
    status = Worse(status, outcome.status);
    checked = checked || outcome.checked;
    ++counts[outcome.verdict];
  };
  // Workers inherit what each would otherwise make for itself.
  if (files.size() >= kManyFiles) {
    PrepareGlsl();
    passes::AlgebraicRules();
  }
  validate::RunPool(files.size(), {common.processes}, [&](size_t index) { return batch.process(files[index]); }, done);

  if (files.size() != 1 || !listing.passed_over.empty()) {
    std::string summary = fmt::format("{} file{}", files.size(), files.size() == 1 ? "" : "s");
    for (const auto& [verdict, count] : counts) summary += fmt::format(", {} {}", count, verdict);
    if (!listing.passed_over.empty()) summary += "; passed over " + listing.DescribePassedOver();
    Write(TextStream(common), summary + '\n');
  }
  if (!checked && status == ExitStatus::kSuccess) Reject("nothing was checked");
  return status;
}

std::string_view VerdictOf(const validate::Report& report) {
  return report.verdict == Verdict::kFinding && !report.finding ? "fail" : VerdictName(report);
}

void WriteCiFiles(const CiArguments& arguments, std::string_view command, std::span<const fuzz::CiResult> results) {
  if (!arguments.junit.empty()) Unwrap(WriteFile(arguments.junit, AsBytes(ToJunit(command, results))), arguments.junit);
  if (!arguments.sarif.empty())
    Unwrap(WriteFile(arguments.sarif, AsBytes(ToSarif(kRelease, results))), arguments.sarif);
}

ExitStatus StatusOf(Verdict verdict) {
  if (verdict <= Verdict::kPass) return ExitStatus::kSuccess;
  return verdict == Verdict::kFinding ? ExitStatus::kFailure : ExitStatus::kBadInput;
}

std::string SaveReproducer(const std::string& path, validate::Report& report, const std::string& folder) {
  if (report.reproducer.empty()) return path;
  const ByteSpan contents = AsBytes(report.reproducer);
  const std::string saved =
      std::filesystem::path(folder) /
      fmt::format("{}-{:08x}{}", report.finding->file_stem(), HashBytes(contents) >> 32, validate::kCaseFileExtension);
  std::error_code reported_by_write;
  std::filesystem::create_directories(folder, reported_by_write);
  const Result<void> written = WriteFile(saved, contents);
  if (!written) report.message += fmt::format(" ({}: {})", saved, written.error().message);
  return written ? saved : path;
}

Outcome OutcomeOf(const std::string& path, const validate::Report& report, std::string_view word,
                  const std::string& reproducer, bool verbose, const JsonFields& more) {
  Outcome outcome{
      .status = StatusOf(report.verdict), .verdict = std::string(word), .checked = WasChecked(report.verdict)};
  const auto [blocks, checked] = report.coverage;
  std::string message = report.message.empty() ? fmt::format("{} words compared, {} unknown, {} of {} blocks checked",
                                                             report.compared, report.unknown, checked, blocks)
                                               : report.message;
  const bool is_short = report.verdict <= Verdict::kPass && !report.passed();
  if (is_short && !report.shortfall.empty()) message += "; " + report.shortfall;
  const bool ended_early = report.verdict <= Verdict::kPass && !report.ended.empty();
  if (ended_early) message += "; " + report.ended;
  JsonFields fields = {{"file", path},
                       {"verdict", std::string(VerdictOf(report))},
                       {"compared", report.compared},
                       {"unknown", report.unknown},
                       {"blocks", blocks},
                       {"blocks_checked", checked},
                       {"message", message}};
  if (ended_early) fields.emplace_back("ended", report.ended);
  if (const validate::Coverage& second = report.second_coverage; second.blocks != 0)
    fields.insert(fields.end(), {{"second_blocks", second.blocks}, {"second_blocks_checked", second.checked}});
  outcome.text = fmt::format("{}: {}: {}\n", Printable(path), word, message);
  if (verbose && report.verdict <= Verdict::kPass) {
    for (const std::string& line : report.unchecked)
      outcome.text += fmt::format("  not checked: {}\n", Printable(line));
  }
  if (const std::optional<validate::Finding>& finding = report.finding) {
    fields.insert(fields.end(), {{"kind", std::string(KindName(finding->kind))},
                                 {"subject", finding->subject},
                                 {"pass", finding->step},
                                 {"signature", finding->signature()},
                                 {"reproducer", reproducer}});
    const std::string blame = finding->evidence.blame.substr(0, finding->evidence.blame.find('\n'));
    if (!blame.empty()) fields.emplace_back("blame", blame);
    if (!blame.empty() && !verbose) outcome.text += fmt::format("  blame: {}\n", blame);
    outcome.text += fmt::format("  signature: {}\n  reproducer: {}\n{}", finding->signature(), Printable(reproducer),
                                verbose ? Describe(finding->evidence) : "");
  }
  fields.insert(fields.end(), more.begin(), more.end());
  outcome.json = JsonLine(fields);
  return outcome;
}

}  // namespace shrike::cli

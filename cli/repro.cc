#include "cli/batch.h"
#include "cli/installation.h"
#include "fuzz/campaign/worker.h"
#include "runtime/base/file.h"
#include "runtime/source/shader_file.h"
#include "validate/job/load.h"

namespace shrike::cli {
namespace {

// Artifacts have no extension, and nor do the files of a campaign's corpus.
bool IsReplayable(std::string_view path) { return validate::HasInputExtension(path) || FileExtension(path).empty(); }

// A memory error may show only under the sanitizers.
std::optional<validate::Finding> ReplaySanitized(const std::string& path, ByteSpan contents) {
  for (const fuzz::Target* target : fuzz::TargetsFor(contents)) {
    if (!exists(fuzz::FuzzerPath(FuzzersFolder(), *target))) continue;
    fuzz::Worker worker(FuzzersFolder(), *target, {std::filesystem::absolute(path)});
    worker.Ended(/*wait=*/true);
    if (std::optional<validate::Finding> finding = worker.Failure()) return finding;
  }
  return std::nullopt;
}

validate::Report ReplayFile(const std::string& path, const validate::StageListener& listener) {
  const Result<Bytes> contents = ReadFile(path);
  if (!contents) return validate::ReportOf(contents.error());
  // The sanitizers go first, since they describe a crash better than the bare signal does.
  if (std::optional<validate::Finding> finding = ReplaySanitized(path, *contents)) return ReportOf(*std::move(finding));
  return fuzz::Replay(path, *contents, listener);
}

}  // namespace

ExitStatus Repro(const CommonArguments& common) {
  const std::vector<std::string> files = ExpandPaths(common, IsReplayable, /*allow_none=*/true);
  const auto describe = [&](const std::string& path, const validate::Report& report) {
    const std::string_view word = report.finding                               ? "still failing"
                                  : report.verdict <= validate::Verdict::kPass ? "fixed"
                                                                               : VerdictName(report.verdict);
    return OutcomeOf(path, report, word, path, common.verbose || files == std::vector{common.paths.front()});
  };
  const auto process = [&](const std::string& path, const validate::StageListener& listener) {
    return describe(path, ReplayFile(path, listener));
  };
  return RunBatch(common, files, {process, describe});
}

}  // namespace shrike::cli

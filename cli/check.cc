#include "validate/pipeline/check.h"

#include <filesystem>

#include "cli/batch.h"
#include "cli/recipe.h"
#include "runtime/base/file.h"
#include "validate/job/load.h"

namespace shrike::cli {
namespace {

// Returns the file that shows the finding, which is the input itself if no case file can be written.
std::string SaveReproducer(const std::string& path, validate::Report& report, const std::filesystem::path& folder) {
  if (report.reproducer.empty()) return path;
  const ByteSpan contents = AsBytes(report.reproducer);
  const std::string saved = folder / fmt::format("{}-{:08x}{}", report.finding->file_stem(), HashBytes(contents) >> 32,
                                                 validate::kCaseFileExtension);
  std::error_code reported_by_write;
  std::filesystem::create_directories(folder, reported_by_write);
  const Result<void> written = WriteFile(saved, contents);
  if (!written) report.message += fmt::format(" ({}: {})", saved, written.error().message);
  return written ? saved : path;
}

}  // namespace

ExitStatus Check(const CommonArguments& common, const CheckArguments& arguments) {
  const RecipeOverride recipe(arguments.recipe);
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
    return describe(path, CheckAll(jobs, {.fast = arguments.fast, .listener = listener}));
  };
  return RunBatch(common, ExpandPaths(common, validate::HasInputExtension), {process, describe});
}

}  // namespace shrike::cli

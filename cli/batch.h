// Commands that take many inputs: they run in workers, so one bad file never stops the rest.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/output.h"
#include "fuzz/triage/report/ci_files.h"
#include "validate/finding/report.h"
#include "validate/job/listing.h"

namespace shrike::cli {

// The files that the paths name, with those under each folder that `wanted` accepts. A folder without any is a wrong
// call.
validate::Listing ExpandPaths(const CommonArguments& common, validate::WantsFile wanted);
// For a command that prints no count of its verdicts.
void SayPassedOver(const validate::Listing& listing);

struct Batch {
  // Runs in a worker.
  std::function<validate::Report(const std::string& path)> process;
  // Runs here, on that report or on one of the worker's crash or hang.
  std::function<Outcome(const std::string& path, validate::Report report)> describe;
};

// Prints each outcome in the order of the files, then a count of the verdicts. If nothing at all was checked, that
// abandons the enclosing Guard.
ExitStatus RunBatch(const CommonArguments& common, const validate::Listing& listing, const Batch& batch);

// What `check` and `diff` share: a batch whose findings are saved. With `needs_pass`, any other verdict is bad input.
ExitStatus CheckFiles(const CommonArguments& common, const CheckArguments& arguments, const validate::Listing& listing,
                      const std::function<validate::Report(const std::string& path)>& process, bool needs_pass = false);

// A failed expectation of a script is a report with a finding's verdict and no finding. Its word is "fail".
std::string_view VerdictOf(const validate::Report& report);
ExitStatus StatusOf(validate::Verdict verdict);
inline bool WasChecked(validate::Verdict verdict) {
  return verdict == validate::Verdict::kPass || verdict == validate::Verdict::kFinding;
}

void WriteCiFiles(const CiArguments& arguments, std::string_view command, std::span<const fuzz::CiResult> results);

// Returns the file that shows a report's finding: a new case file in `folder`, or else the input at `path`. If the file
// cannot be written, the report's message says so.
std::string SaveReproducer(const std::string& path, validate::Report& report, const std::string& folder);

// The outcome of `check` or `repro`. `word` is the verdict as people read it, and `reproducer` the file that shows a
// finding. The JSON object ends with `more`.
Outcome OutcomeOf(const std::string& path, const validate::Report& report, std::string_view word,
                  const std::string& reproducer, bool verbose, const JsonFields& more = {});

}  // namespace shrike::cli

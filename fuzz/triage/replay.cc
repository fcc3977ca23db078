#include "fuzz/triage/replay.h"

#include <algorithm>
#include <utility>

#include "fuzz/targets/launch.h"
#include "fuzz/triage/explain.h"
#include "runtime/base/file.h"
#include "runtime/source/shader_file.h"
#include "validate/isolate/worker.h"
#include "validate/job/load.h"
#include "validate/pipeline/check.h"

namespace shrike::fuzz {

using validate::Finding;
using validate::Job;
using validate::Report;
using validate::Verdict;

NamedInput ReadNamedInput(const std::filesystem::path& path) { return {path, Unwrap(ReadFile(path))}; }

Result<std::vector<Job>> LoadChosen(const NamedInput& input, const Workbench& bench) {
  return Guard([&] {
    std::vector<Job> jobs = Unwrap(validate::LoadJobs(input.name, input.contents));
    for (Job& job : jobs) {
      Unwrap(Guard([&] { return NamedSteps(job); }), "line 1");
      job.subjects = bench.choice.ApplyTo(job.subjects, bench.subjects.AreOurs(job.subjects));
    }
    return jobs;
  });
}

Report Replay(const NamedInput& input, const Workbench& bench, const std::optional<Finding>& /*found*/) {
  const bool case_file = validate::LooksLikeCaseFile(input.contents);
  const Job settings = (case_file ? validate::ReadCaseSettings(input.contents) : Job()).value_or(Job());
  const bool ours =
      bench.choice.others.empty() && Guard([&] { return bench.subjects.AreOurs(settings.subjects); }) == true;
  // The sanitizers go first, since they describe a crash better than the bare signal does.
  if (std::optional<Testcase> found = ours ? ReplaySanitized(bench.fuzzers, input.contents) : std::nullopt) {
    Report report = ReportOf(std::move(found->finding));
    if (validate::LooksLikeCaseFile(AsBytes(found->input))) report.reproducer = std::move(found->input);
    return report;
  }
  const std::string extension = FileExtension(input.name);
  const bool raw =
      !case_file && (!validate::HasInputExtension(input.name) || extension == ".spv" || extension.starts_with(".sir"));
  if (std::optional<Finding> finding = raw || case_file ? TestReaders(input.contents) : std::nullopt)
    return ReportOf(*std::move(finding));
  validate::this_worker::Enter("", validate::step::kLoad);
  const Result<std::vector<Job>> jobs = LoadChosen(input, bench);
  if (raw && !jobs) return {.verdict = Verdict::kPass, .message = "refused without harm: " + jobs.error().message};
  Report report = CheckAll(jobs, {.subjects = &bench.subjects});
  if (report.verdict == Verdict::kInconclusive) report.verdict = Verdict::kPass;
  return report;
}

void Explain(Report& report) {
  if (!report.finding || !report.finding->evidence.memory) return;
  if (const Result<Job> job = validate::ReadCaseFile(AsBytes(report.reproducer))) Explain(*job, *report.finding);
}

std::optional<Pictures> PicturesOf(const Report& report) {
  if (!report.finding || !report.finding->evidence.memory) return std::nullopt;
  const validate::WrongMemory& memory = *report.finding->evidence.memory;
  const Result<Job> job = validate::ReadCaseFile(AsBytes(report.reproducer));
  // Device state may have moved the memories.
  if (!job || !job->cases.at(memory.case_index).state.empty()) return std::nullopt;
  return DrawMismatch(job->cases[memory.case_index], memory);
}

}  // namespace shrike::fuzz

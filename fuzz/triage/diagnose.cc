#include "fuzz/triage/diagnose.h"

#include <utility>

#include "fuzz/targets/launch.h"
#include "runtime/source/spirv.h"
#include "validate/isolate/service.h"
#include "validate/job/load.h"
#include "validate/pipeline/check.h"
#include "validate/pipeline/unvalidated.h"

namespace shrike::fuzz {
namespace {

using validate::Finding;
using validate::Job;

class Diagnoser {
 public:
  Diagnoser(const Workbench& bench, std::string_view expected) : bench_(bench), expected_(expected) {}

  // The judge in this process is much the faster, but the sanitizers find more crashes, and tell them apart.
  std::optional<Diagnosis> Try(const Reducible& input, const ReductionJudge& judge,
                               const ReduceOptions& options = {}) const {
    const ReductionJudge sanitized_judge = [&fuzzers = bench_.fuzzers](const Reducible& candidate) {
      return ReplaySanitized(fuzzers, StoredForm(candidate)).transform([](Testcase found) {
        return std::move(found.finding);
      });
    };
    const std::optional<Finding> plain = Examine(input, judge, options);
    const std::optional<Finding> sanitized = plain && plain->family() == expected_ ? plain : sanitized_judge(input);
    const bool tells_more =
        sanitized &&
        (!plain || (sanitized->kind == validate::FindingKind::kCrash && sanitized->signature() != plain->signature()));
    if (tells_more) return Diagnosis{input, *sanitized, sanitized_judge, {.fuel = kFuzzingFuel}};
    return plain ? std::optional(Diagnosis{input, *plain, judge, options}) : std::nullopt;
  }

  std::optional<Diagnosis> TryReaders(const Bytes& bytes) const {
    return Try(bytes, [](const Reducible& input) { return TestReaders(std::get<Bytes>(input)); });
  }

  // With little fuel at first, since a case that never ends would cost every candidate all that there is.
  std::optional<Diagnosis> TryOurs(const Job& job) const {
    const validate::CheckOptions defaults;
    for (const uint64_t fuel : {kFuzzingFuel, defaults.fuel, defaults.own_case_fuel}) {
      if (job.cases.empty() && fuel != defaults.fuel) continue;
      const auto judge = [fuel](const Reducible& input) {
        return validate::Check(std::get<Job>(input), {.own_case_fuel = fuel, .searches = false}).finding;
      };
      if (std::optional<Diagnosis> found = Try(job, judge, {.fuel = fuel})) return found;
    }
    return job.cases.empty() ? TrySearched(job) : std::nullopt;
  }

  // The reproducer has the cases that the search chose. Without one, every candidate needs a search of its own.
  std::optional<Diagnosis> TrySearched(const Job& job) const {
    const auto report = validate::CallApart([&] { return validate::Check(job); });
    if (!report) return Try(job, [](const Reducible& input) { return validate::Check(std::get<Job>(input)).finding; });
    if (report->reproducer.empty()) return std::nullopt;
    const Job found = Unwrap(validate::ReadCaseFile(AsBytes(report->reproducer)));
    return found.cases.empty() ? std::nullopt : TryOurs(found);
  }

  // It starts from the reproducer, which has its cases, and no step past the guilty one.
  std::optional<Diagnosis> TryOthers(const Job& job) const {
    const validate::CheckOptions options = {.subjects = &bench_.subjects};
    const validate::Report report = Check(job, options);
    if (report.verdict == validate::Verdict::kInvalid) Reject("{}", report.message);
    if (!report.finding) return std::nullopt;
    Diagnosis found = {Unwrap(validate::ReadCaseFile(AsBytes(report.reproducer))),
                       *report.finding,
                       [options](const Reducible& input) { return Check(std::get<Job>(input), options).finding; },
                       {.fuel = options.own_case_fuel, .keep_spirv = true}};
    if (report.outputs.size() == 1 && !report.outputs[0].words.empty())
      found.changed =
          ChangedFeatures(std::get<SpirvProgram>(std::get<Job>(found.input).program).words, report.outputs[0].words);
    return found;
  }

  // The steps that shrink a program need it valid. So a module that is not, and kills another compiler, is cut as
  // bytes.
  std::optional<Diagnosis> TryInvalid(const Job& job) const {
    const auto judge = [job, &subjects = bench_.subjects](const Reducible& input) -> std::optional<Finding> {
      Result<std::vector<Job>> smaller =
          validate::LoadJobs("", std::get<Bytes>(input), nullptr, {.validation = job.validation});
      if (!smaller) return std::nullopt;
      Job candidate = job;
      candidate.program = std::move(smaller->front().program);
      return FindDeathOfSubject(candidate, subjects);
    };
    const ByteSpan module = AsBytes(std::get<SpirvProgram>(job.program).words);
    const Bytes bytes(module.begin(), module.end());
    const std::optional<Finding> finding = Examine(bytes, judge);
    return finding ? std::optional(Diagnosis{bytes, *finding, judge, {}}) : std::nullopt;
  }

 private:
  const Workbench& bench_;
  std::string_view expected_;
};

}  // namespace

std::optional<Diagnosis> Diagnose(const NamedInput& file, const Workbench& bench, std::string_view expected) {
  const Diagnoser diagnoser(bench, expected);
  const auto load = [name = file.name, source = bench.source](const Reducible& input) {
    return validate::Blame().Catch(
        [&] { std::ignore = validate::LoadJobs(name, std::get<Bytes>(input), nullptr, source); });
  };
  if (const std::optional<Finding> crash = Examine(file.contents, load))
    return diagnoser.TryReaders(file.contents).value_or(Diagnosis{file.contents, *crash, load, {}});
  const Result<std::vector<Job>> jobs = LoadChosen(file, bench);
  for (Job job : jobs.value_or(std::vector<Job>())) {
    if (job.validation != Validation::kStrict && ValidateSpirv(std::get<SpirvProgram>(job.program).words))
      job.validation = Validation::kStrict;
    if (auto death = job.validation == Validation::kStrict ? std::nullopt : diagnoser.TryInvalid(job)) return death;
    std::optional<Diagnosis> found =
        bench.subjects.AreOurs(job.subjects) ? diagnoser.TryOurs(job) : diagnoser.TryOthers(job);
    if (found) return found;
  }
  if (jobs) return std::nullopt;
  std::optional<Diagnosis> found = diagnoser.TryReaders(file.contents);
  if (!found) Unwrap(jobs);
  return found;
}

Bytes StoredForm(Reducible input, const Finding& finding) {
  if (Job* job = std::get_if<Job>(&input)) job->finding = finding;
  return StoredForm(input);
}

}  // namespace shrike::fuzz

// The targets that take a job through the whole checked pipeline. Their inputs are case files; a bare module or bare
// IR is accepted too, and becomes a case file when it is first mutated.
#include <algorithm>
#include <memory>
#include <utility>

#include "fuzz/mutate/back_ends.h"
#include "fuzz/mutate/job_mutator.h"
#include "fuzz/mutate/spirv_job.h"
#include "fuzz/targets/rule_coverage.h"
#include "fuzz/targets/target.h"
#include "validate/ir/validator.h"
#include "validate/job/load.h"
#include "validate/pipeline/check.h"
#include "validate/subjects/shrike/compile.h"

namespace shrike::fuzz {
namespace {

using validate::Job;

Bytes Store(const Job& job) {
  const std::string text = WriteCaseFile(job);
  return {text.begin(), text.end()};
}

validate::CheckOptions FuzzingChecks(bool fast) {
  return {.fast = fast, .fuel = kFuzzingFuel, .own_case_fuel = kFuzzingFuel, .searches = false, .fired = CoverRules};
}

validate::Report TestJob(ByteSpan input) {
  return CheckAll(validate::LoadValidJobs("", input), FuzzingChecks(/*fast=*/false));
}

validate::Report CompileOnly(ByteSpan input) {
  return TestReading(validate::step::kLoad, [&](validate::Blame& blame) {
    const std::vector<Job> jobs = validate::LooksLikeCaseFile(input)
                                      ? std::vector{Unwrap(validate::ReadTrustedCaseFile(input))}
                                      : Unwrap(validate::LoadValidJobs("", input));
    for (const Job& job : jobs) {
      Unwrap(CompileUnchecked(job, {std::bind_front(&validate::Blame::Enter, &blame)},
                              job.cases.empty() ? SharedState() : job.cases.front().state));
    }
  });
}

// libFuzzer tests each mutant as soon as it is made, and mostly mutates it further. So keeping the last job beside its
// bytes saves nearly all reading. Hardly any mutant is invalid, so validating them is left to the full test, which
// every finding and every new entry of the corpus gets.
class LastJob {
 public:
  Bytes Keep(Job job) {
    bytes_ = Store(job);
    job_ = std::move(job);
    return bytes_;
  }

  // The first valid job of an input, which lasts until the next call.
  Result<Job*> Load(ByteSpan input) {
    if (!job_ || !std::ranges::equal(input, bytes_)) {
      job_.reset();
      Result<std::vector<Job>> jobs = validate::LoadValidJobs("", input);
      if (!jobs) return std::unexpected(jobs.error());
      if (jobs->empty()) return std::unexpected(Error{Error::Kind::kInvalid, "it runs no shader"});
      job_ = std::move(jobs->front());
      bytes_.assign(input.begin(), input.end());
    }
    return &*job_;
  }

  std::optional<Job> Take(ByteSpan input) { return Load(input) ? std::exchange(job_, std::nullopt) : std::nullopt; }

  void Forget() { job_.reset(); }

 private:
  Bytes bytes_;
  std::optional<Job> job_;
};

// Comparing a mutant with its original tests only the oracle and the mutators, and is left to the full test.
validate::Report TestQuickly(ByteSpan input, LastJob& last) {
  const Result<Job*> loaded = last.Load(input);
  if (!loaded) return validate::ReportOf(loaded.error());
  Job& job = **loaded;
  std::optional<SpirvProgram> original = std::exchange(job.original, std::nullopt);
  validate::Report report = Check(job, FuzzingChecks(/*fast=*/true));
  job.original = std::move(original);
  // The mutators need a valid program, so one that the check balks at must be read again.
  if (report.verdict != validate::Verdict::kPass) last.Forget();
  return report;
}

using Generator = Job (*)(Random&, Repertoire);

// A corpus may hold any case file.
bool IsMutable(const Job& job) {
  return validate::Succeeds([&] {
    validate::OwnSubjects().AreOurs(job.subjects);
    NamedSteps(job);
  });
}

// Now and then, and for bytes that hold no job, it makes a new one instead. All go to `back_end`, unless that is empty.
Bytes MutateOrGenerate(ByteSpan input, Random& random, Generator generate, const std::string& back_end, LastJob& last) {
  const Repertoire repertoire = back_end == validate::subject::kVec4 ? Repertoire::kWords : Repertoire::kAll;
  std::optional<Job> job = random.OneIn(4) || input.empty() ? std::nullopt : last.Take(input);
  if (job && IsMutable(*job)) {
    MutateJob(*job, random);
  } else {
    job = generate(random, repertoire);
  }
  while (!back_end.empty() && !Retarget(*job, back_end)) job = generate(random, repertoire);
  return last.Keep(*std::move(job));
}

Bytes SpliceInputs(ByteSpan input, ByteSpan donor, Random& random, const std::string& back_end, LastJob& last) {
  std::optional<Job> job = last.Take(input);
  const std::optional<Job> other = last.Take(donor);
  if (!job || !other || !IsMutable(*job) || !IsMutable(*other)) return {};
  SpliceJob(*job, *other, random);
  return back_end.empty() || Retarget(*job, back_end) ? last.Keep(*std::move(job)) : Bytes();
}

// The job, and the same for the other back end.
std::vector<Bytes> SeedOf(Job job) {
  using validate::subject::kGfx10;
  using validate::subject::kVec4;
  Random random(job.seed);
  if (job.cases.empty() && !RenewCase(job, random)) return {};
  job.cases.resize(1);
  job.finding.reset();
  job.timeout.reset();
  if (!IsMutable(job)) job.subjects = Job().subjects;
  std::vector<Bytes> seeds = {Store(job)};
  if (FindUse(job.subjects, kVec4) != nullptr ? Retarget(job, kGfx10)
                                              : FindUse(job.subjects, kGfx10) != nullptr && Retarget(job, kVec4))
    seeds.push_back(Store(job));
  return seeds;
}

// Only a module that we did not write has execution modes and decorations that our writer may lose.
std::vector<Bytes> SpirvSeeds(const Job& job) {
  if (!std::holds_alternative<SpirvProgram>(job.program)) return {};
  std::vector<Bytes> seeds = SeedOf(job);
  seeds.push_back(Store(
      {job.program, job.cases, {validate::PassesUse(), {std::string(validate::subject::kSpirvWriter)}}, job.seed}));
  return seeds;
}

std::vector<Bytes> IrSeeds(const Job& job) {
  Result<ir::Shader> shader = validate::ToIr(job.program);
  if (!shader || validate::ValidateIr(*shader)) return {};
  return SeedOf({*std::move(shader), job.cases, job.subjects, job.seed});
}

Target ForSession(Target target, Generator generate, const std::string& back_end) {
  const auto last = std::make_shared<LastJob>();
  target.quick_test = [=](ByteSpan input) { return TestQuickly(input, *last); };
  target.mutate = [=](ByteSpan input, Random& random, const ByteMutator&) {
    return MutateOrGenerate(input, random, generate, back_end, *last);
  };
  if (target.cross == nullptr) return target;
  target.cross = [=](ByteSpan input, ByteSpan donor, Random& random) {
    return SpliceInputs(input, donor, random, back_end, *last);
  };
  return target;
}

// Outside a session, nothing is remembered.
auto MutatorOf(Generator generate) {
  return [=](ByteSpan input, Random& random, const ByteMutator&) {
    LastJob last;
    return MutateOrGenerate(input, random, generate, "", last);
  };
}

Bytes SpliceOnce(ByteSpan input, ByteSpan donor, Random& random) {
  LastJob last;
  return SpliceInputs(input, donor, random, "", last);
}

Target SpirvSession(const std::string& back_end) { return ForSession(kSpirvTarget, GenerateSpirvJob, back_end); }
Target IrSession(const std::string& back_end) { return ForSession(kIrTarget, GenerateJob, back_end); }

}  // namespace

const Target kSpirvTarget = {.name = "spirv",
                             .weight = 12,
                             .executes = true,
                             .test = TestJob,
                             .mutate = MutatorOf(GenerateSpirvJob),
                             .seeds = SpirvSeeds,
                             .for_session = SpirvSession,
                             .compile_only = CompileOnly};
const Target kIrTarget = {.name = "ir",
                          .weight = 12,
                          .executes = true,
                          .test = TestJob,
                          .mutate = MutatorOf(GenerateJob),
                          .seeds = IrSeeds,
                          .cross = SpliceOnce,
                          .for_session = IrSession,
                          .compile_only = CompileOnly};

}  // namespace shrike::fuzz

// The targets that take a job through the whole checked pipeline. Their inputs are case files; a bare module or bare
// IR is accepted too, and becomes a case file when it is first mutated.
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

validate::Report TestJob(ByteSpan input) {
  return CheckAll(validate::LoadValidJobs("", input),
                  {.fuel = kFuzzingFuel, .own_case_fuel = kFuzzingFuel, .searches = false, .fired = CoverRules});
}

using Generator = Job (*)(Random&, Repertoire);
// The back end that all mutants go to, if they may not choose.
using Confinement = std::optional<std::string>;

// A corpus may hold any case file.
bool IsMutable(const Job& job) {
  return validate::Succeeds([&] {
    validate::OwnSubjects().AreOurs(job.subjects);
    NamedSteps(job);
  });
}

// Now and then, and for bytes that hold no job, it makes a new one instead.
Job MutateOrGenerate(ByteSpan input, Random& random, Generator generate, Repertoire repertoire) {
  if (random.OneIn(4)) return generate(random, repertoire);
  Result<std::vector<Job>> jobs = validate::LoadValidJobs("", input);
  if (!jobs || jobs->empty() || !IsMutable(jobs->front())) return generate(random, repertoire);
  MutateJob(jobs->front(), random);
  return std::move(jobs->front());
}

auto MutatorOf(Generator generate, const Confinement& only) {
  return [=](ByteSpan input, Random& random, const ByteMutator&) {
    const Repertoire repertoire = only == validate::subject::kVec4 ? Repertoire::kWords : Repertoire::kAll;
    Job job = MutateOrGenerate(input, random, generate, repertoire);
    while (only && !Retarget(job, *only)) job = generate(random, repertoire);
    return Store(job);
  };
}

auto SplicerOf(const Confinement& only) {
  return [=](ByteSpan input, ByteSpan donor, Random& random) -> Bytes {
    Result<std::vector<Job>> jobs = validate::LoadValidJobs("", input);
    const Result<std::vector<Job>> donors = validate::LoadValidJobs("", donor);
    if (!jobs || jobs->empty() || !donors || donors->empty() || !IsMutable(jobs->front()) ||
        !IsMutable(donors->front()))
      return {};
    SpliceJob(jobs->front(), donors->front(), random);
    return !only || Retarget(jobs->front(), *only) ? Store(jobs->front()) : Bytes();
  };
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

std::vector<Bytes> SpirvSeeds(const Job& job) {
  return std::holds_alternative<SpirvProgram>(job.program) ? SeedOf(job) : std::vector<Bytes>{};
}

std::vector<Bytes> IrSeeds(const Job& job) {
  Result<ir::Shader> shader = validate::ToIr(job.program);
  if (!shader || validate::ValidateIr(*shader)) return {};
  return SeedOf({*std::move(shader), job.cases, job.subjects, job.seed});
}

Target SpirvTargetFor(const std::string& back_end) {
  Target target = kSpirvTarget;
  target.mutate = MutatorOf(GenerateSpirvJob, back_end);
  return target;
}

Target IrTargetFor(const std::string& back_end) {
  Target target = kIrTarget;
  target.mutate = MutatorOf(GenerateJob, back_end);
  target.cross = SplicerOf(back_end);
  return target;
}

}  // namespace

const Target kSpirvTarget = {.name = "spirv",
                             .weight = 12,
                             .executes = true,
                             .test = TestJob,
                             .mutate = MutatorOf(GenerateSpirvJob, std::nullopt),
                             .seeds = SpirvSeeds,
                             .for_back_end = SpirvTargetFor};
const Target kIrTarget = {.name = "ir",
                          .weight = 12,
                          .executes = true,
                          .test = TestJob,
                          .mutate = MutatorOf(GenerateJob, std::nullopt),
                          .seeds = IrSeeds,
                          .cross = SplicerOf(std::nullopt),
                          .for_back_end = IrTargetFor};

}  // namespace shrike::fuzz

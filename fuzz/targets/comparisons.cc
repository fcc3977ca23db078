// The targets that take a job through the whole checked pipeline. Their inputs are case files; a bare module or bare
// IR is accepted too, and becomes a case file when it is first mutated.
#include "fuzz/mutate/job_mutator.h"
#include "fuzz/mutate/spirv_job.h"
#include "fuzz/targets/target.h"
#include "validate/ir/validator.h"
#include "validate/job/load.h"
#include "validate/pipeline/check.h"
#include "validate/pipeline/compile.h"

namespace shrike::fuzz {
namespace {

using validate::Job;

Bytes Store(const Job& job) {
  const std::string text = WriteCaseFile(job);
  return {text.begin(), text.end()};
}

validate::Report TestJob(ByteSpan input, const validate::StageListener& listener) {
  if (listener) listener(validate::stage::kLoad);
  return CheckAll(validate::LoadJobs("", input),
                  {.fuel = kFuzzingFuel, .own_case_fuel = kFuzzingFuel, .listener = listener});
}

// Now and then, and for bytes that hold no job, it makes a new one instead.
Bytes MutateOrGenerate(ByteSpan input, Random& random, Job (*generate)(Random&)) {
  if (random.OneIn(4)) return Store(generate(random));
  Result<std::vector<Job>> jobs = validate::LoadJobs("", input);
  if (!jobs || jobs->empty()) return Store(generate(random));
  MutateJob(jobs->front(), random);
  return Store(jobs->front());
}

Bytes MutateSpirvInput(ByteSpan input, Random& random, const ByteMutator&) {
  return MutateOrGenerate(input, random, GenerateSpirvJob);
}

Bytes MutateIrInput(ByteSpan input, Random& random, const ByteMutator&) {
  return MutateOrGenerate(input, random, GenerateJob);
}

Bytes SpliceInputs(ByteSpan input, ByteSpan donor, Random& random) {
  Result<std::vector<Job>> jobs = validate::LoadJobs("", input);
  const Result<std::vector<Job>> donors = validate::LoadJobs("", donor);
  if (!jobs || jobs->empty() || !donors || donors->empty()) return {};
  SpliceJob(jobs->front(), donors->front(), random);
  return Store(jobs->front());
}

std::vector<Bytes> SeedOf(Job job) {
  Random random(job.seed);
  if (job.cases.empty() && !RenewCase(job, random)) return {};
  job.cases.resize(1);
  job.route.reset();
  return {Store(job)};
}

std::vector<Bytes> SpirvSeeds(const Job& job) {
  return std::holds_alternative<SpirvProgram>(job.program) ? SeedOf(job) : std::vector<Bytes>{};
}

std::vector<Bytes> IrSeeds(const Job& job) {
  Result<ir::Shader> shader = validate::ToIr(job.program);
  if (!shader || validate::ValidateIr(*shader)) return {};
  return SeedOf({*std::move(shader), job.cases, job.recipe, job.seed});
}

}  // namespace

const Target kSpirvTarget = {"spirv", 4, true, TestJob, MutateSpirvInput, SpirvSeeds};
const Target kIrTarget = {"ir", 4, true, TestJob, MutateIrInput, IrSeeds, SpliceInputs};

}  // namespace shrike::fuzz

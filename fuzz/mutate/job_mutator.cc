#include "fuzz/mutate/job_mutator.h"

#include <algorithm>

#include "fuzz/mutate/generator.h"
#include "fuzz/mutate/ir_mutator.h"
#include "fuzz/mutate/spirv_job.h"
#include "fuzz/mutate/state_mutator.h"
#include "fuzz/mutate/value_pool.h"
#include "oracle/inputs/make_case.h"
#include "validate/ir/validator.h"
#include "validate/pipeline/judge.h"

namespace shrike::fuzz {
namespace {

constexpr int kAttempts = 8;
constexpr size_t kMaxSteps = 24;

void MutatePasses(validate::Recipe& recipe, Random& random) {
  if (recipe.passes && random.OneIn(4)) return recipe.passes.reset();
  std::vector<passes::Step>& steps = recipe.passes ? *recipe.passes : recipe.passes.emplace();
  for (int added = random.Between(1, steps.empty() ? 12 : 3); added > 0; --added) {
    steps.insert(steps.begin() + random.Below(steps.size() + 1), RandomStep(random));
  }
  while (steps.size() > kMaxSteps || (!steps.empty() && random.OneIn(3)))
    steps.erase(steps.begin() + random.Below(steps.size()));
}

void MutateBudget(validate::Recipe& recipe, Random& random) {
  recipe.write_spirv = false;
  recipe.backend.emplace();
  if (!random.OneIn(3)) recipe.backend->max_vgprs = backend::kMinVgprs + random.Below(12);
  if (!random.OneIn(3)) recipe.backend->max_sgprs = backend::kMinSgprs + random.Below(12);
}

// Mostly instead of the back end, and otherwise after its lowerings.
void ChooseSpirvWriter(validate::Recipe& recipe, Random& random) {
  recipe.write_spirv = true;
  if (!random.OneIn(4)) recipe.backend.reset();
}

// Changes a word of a buffer. The other memories have rules of their own, which RenewCase knows.
void MutateData(Case& launch, Random& random) {
  if (launch.descriptors.empty()) return;
  const Descriptor buffer = random.Pick(launch.descriptors);
  if (!buffer.memory || buffer.image || buffer.size < 4 || HoldsDynamicOffsets(launch, buffer)) return;
  const uint64_t word = random.OneIn(2) ? EdgeInteger(random, 32) : EdgeFloat(random, 32);
  StoreBits(launch.contents[*buffer.memory], buffer.offset + 4 * random.Below(std::min(buffer.size / 4, 64u)), 4, word);
}

// Passes reach forms, such as phis and lowered accesses, that the other mutations only vary.
void ApplyPass(ir::Shader& shader, Random& random) {
  analysis::Analyses analyses(shader);
  const passes::Step step = random.OneIn(2) ? RandomStep(random) : passes::ParseStep("lower_vars_to_ssa").value();
  ApplyWithPrerequisites(step, shader, [&](const passes::Step& next) {
    passes::RewriteLog log;
    return RunStep(next, shader, analyses, log);
  });
}

void MutateProgram(ir::Shader& program, Random& random) {
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    ir::Shader shader = program;
    // A pass that fails here is not reported: the input that a crash leaves would not show it. Targets meet it too.
    Result<void> made;
    const auto failure = validate::Blame().Catch(
        [&] { made = Guard([&] { (random.OneIn(10) ? ApplyPass : MutateIr)(shader, random); }); });
    if (failure || !made || validate::ValidateIr(shader)) continue;
    program = std::move(shader);
    return;
  }
}

}  // namespace

passes::Step RandomStep(Random& random) {
  passes::Step step = DefaultStep(passes::AllPasses()[random.Below(passes::AllPasses().size())]);
  for (size_t i = 0; i < step.options.size(); ++i) {
    if (random.OneIn(3)) step.options[i] = random.Below(uint64_t{step.pass->options[i].max} + 1);
  }
  return step;
}

bool RenewCase(validate::Job& job, Random& random) {
  const Result<oracle::Interface> interface = validate::InterfaceOf(job.program);
  if (!interface) return false;
  const oracle::InputStyle style = random.OneIn(2) ? oracle::InputStyle::kMixed : random.Pick(oracle::kInputStyles);
  Result<Case> launch = MakeCase(*interface, random.Next(), style);
  if (!launch) return false;
  job.cases = {*std::move(launch)};
  return true;
}

validate::Job GenerateJob(Random& random) {
  validate::Job job{.program = GenerateShader(random), .seed = random.Below(1000)};
  RenewCase(job, random);
  if (random.OneIn(3)) MutatePasses(job.recipe, random);
  if (random.OneIn(3)) MutateBudget(job.recipe, random);
  if (random.OneIn(10)) ChooseSpirvWriter(job.recipe, random);
  if (random.OneIn(10)) MutateState(job, random);
  return job;
}

void MutateJob(validate::Job& job, Random& random) {
  if (job.cases.size() != 1 || random.OneIn(12)) RenewCase(job, random);
  if (random.OneIn(6)) MutatePasses(job.recipe, random);
  if (random.OneIn(12)) MutateBudget(job.recipe, random);
  if (random.OneIn(60)) ChooseSpirvWriter(job.recipe, random);
  if (!job.cases.empty() && random.OneIn(6)) MutateData(job.cases.front(), random);
  if (std::holds_alternative<SpirvProgram>(job.program)) {
    MutateSpirvJob(job, random);
  } else {
    for (int count = random.Between(1, 3); count > 0; --count) MutateProgram(std::get<ir::Shader>(job.program), random);
  }
  if (random.OneIn(job.cases.empty() || job.cases.front().state.empty() ? 24 : 3)) MutateState(job, random);
}

}  // namespace shrike::fuzz

#include "fuzz/mutate/job_mutator.h"

#include <algorithm>
#include <utility>

#include "fuzz/generate/value_pool.h"
#include "fuzz/mutate/back_ends.h"
#include "fuzz/mutate/ir_mutator.h"
#include "fuzz/mutate/pass_aims.h"
#include "fuzz/mutate/spirv_job.h"
#include "fuzz/mutate/state_mutator.h"
#include "oracle/inputs/make_case.h"
#include "validate/ir/validator.h"
#include "validate/judge/judge.h"
#include "validate/subjects/shrike/compile.h"

namespace shrike::fuzz {
namespace {

constexpr int kAttempts = 8;
constexpr size_t kMaxSteps = 24;
constexpr size_t kComfortableBytes = 20 << 10;

size_t SizeOf(const Case& launch) {
  size_t size = 0;
  for (const Bytes& memory : launch.contents) size += memory.size();
  return size;
}

// Thresholds show at zero and beside their defaults.
void PerturbOptions(passes::Step& step, Random& random) {
  for (size_t i = 0; i < step.options.size(); ++i) {
    const uint32_t max = step.pass->options[i].max;
    const uint32_t any = random.Below(uint64_t{max} + 1);
    if (random.OneIn(3)) step.options[i] = std::min(max, random.Pick({any, any, random.Below(5), step.options[i] * 2}));
  }
}

void MutatePasses(validate::Job& job, Random& random) {
  validate::SubjectOptions& steps = PassesOf(job);
  if (std::erase(steps, validate::kStandardPasses) == 0 && random.OneIn(4)) {
    steps = validate::PassesUse().options;
    return;
  }
  if (!steps.empty() && random.OneIn(2)) {
    std::string& text = steps[random.Below(steps.size())];
    Result<passes::Step> step = passes::ParseStep(text);
    if (!step || random.OneIn(2)) return std::swap(text, steps[random.Below(steps.size())]);
    PerturbOptions(*step, random);
    text = FormatStep(*step);
    return;
  }
  const bool is_new = steps.empty();
  for (int added = is_new ? random.Between(4, 19) : random.Between(1, 3); added > 0; --added) {
    steps.insert(steps.begin() + random.Below(steps.size() + 1), FormatStep(RandomStep(random)));
  }
  if (is_new && random.OneIn(2)) steps.insert(steps.begin(), kIntoSsa.begin(), kIntoSsa.end());
  while (steps.size() > kMaxSteps || (!steps.empty() && random.OneIn(3)))
    steps.erase(steps.begin() + random.Below(steps.size()));
}

void MutateBudget(validate::Job& job, Random& random) {
  backend::Options budget;
  if (!random.OneIn(3)) budget.max_vgprs = backend::kMinVgprs + random.Below(12);
  if (!random.OneIn(3)) budget.max_sgprs = backend::kMinSgprs + random.Below(12);
  job.subjects = {validate::PassesUse(PassesOf(job)), validate::Gfx10Use(budget)};
}

// Mostly instead of the back end, and otherwise after its lowerings.
void ChooseSpirvWriter(validate::Job& job, Random& random) {
  if (!random.OneIn(4)) DropBackEnd(job);
  if (FindUse(job.subjects, validate::subject::kSpirvWriter) == nullptr)
    job.subjects.emplace_back(std::string(validate::subject::kSpirvWriter));
}

// Changes a word of a buffer. The other memories have rules of their own, which RenewCase knows.
void MutateData(Case& launch, Random& random) {
  if (launch.descriptors.empty()) return;
  const Descriptor buffer = random.Pick(launch.descriptors);
  if (!buffer.memory || buffer.image || buffer.size < 4 || HoldsDynamicOffsets(launch, buffer)) return;
  const uint64_t word = random.OneIn(2) ? EdgeInteger(random, 32) : EdgeFloat(random, 32);
  StoreBits(launch.contents[*buffer.memory], buffer.offset + 4 * random.Below(std::min(buffer.size / 4, 64u)), 4, word);
}

// A generated program is defined whatever its buffers hold, and seeded cases are too tame for it.
void FillBuffersWithEdges(const ir::Shader& shader, Case& launch, Random& random) {
  const uint32_t small_odds = random.Pick({2, 4, 16});
  const auto fill = [&](MemoryId memory, uint32_t offset, uint32_t size) {
    for (uint32_t at = 0; at + 4 <= std::min(size, 256U); at += 4) {
      const uint64_t word = random.OneIn(small_odds)
                                ? random.Below(8)
                                : random.Pick({EdgeInteger(random, 32), random.Next(), HardFloat(random, 32)});
      StoreBits(launch.contents[memory], offset + at, 4, word);
    }
  };
  for (const Descriptor& buffer : launch.descriptors) {
    const auto is_scene = [&](ir::VarId var) {
      return shader[var].usage == ir::ImageUsage::kScene && shader[var].set == buffer.set &&
             shader[var].binding == buffer.binding;
    };
    if (buffer.memory && !buffer.image && std::ranges::none_of(shader.variables.ids(), is_scene))
      fill(*buffer.memory, buffer.offset, buffer.size);
  }
  if (launch.push_constants) fill(*launch.push_constants, 0, launch.contents[*launch.push_constants].size());
}

bool ApplyPass(ir::Shader& shader, const passes::Step& step) {
  return ApplyWithPrerequisites(step, shader,
                                [&](const passes::Step& next) { return validate::RunAlone(next, shader); });
}

// Makes the first of a few changes that leaves the job's IR valid, and within what its back end takes.
void ChangeValidly(validate::Job& job, const std::function<void(ir::Shader&)>& change) {
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    validate::Job changed = {job.program, {}, job.subjects};
    auto& shader = std::get<ir::Shader>(changed.program);
    // A pass that fails here is not reported: the input that a crash leaves would not show it. Targets meet it too.
    const bool made = validate::Succeeds([&] { change(shader); });
    if (!made || validate::ValidateIr(shader) || !SuitsBackEnd(changed)) continue;
    job.program = std::move(changed.program);
    return;
  }
}

// Passes reach forms, such as lowered accesses and registers, that the other mutations only vary.
void MutateProgram(validate::Job& job, Random& random) {
  ChangeValidly(job, [&](ir::Shader& shader) {
    if (!random.OneIn(16)) return MutateIr(shader, random);
    ApplyPass(shader, random.OneIn(2) ? RandomStep(random) : passes::ParseStep("lower_vars_to_ssa").value());
  });
}

validate::Job JobOf(ir::Shader shader, Random& random) {
  validate::Job job{.program = std::move(shader), .seed = random.Below(1000)};
  // The larger a case, the more of the time goes into storing and running it.
  for (int attempt = 0; attempt < 4 && (job.cases.empty() || SizeOf(job.cases.front()) > kComfortableBytes);
       ++attempt) {
    std::vector<Case> smallest = job.cases;
    if (RenewCase(job, random) && !smallest.empty() && SizeOf(smallest.front()) < SizeOf(job.cases.front()))
      job.cases = std::move(smallest);
  }
  for (Case& launch : job.cases) FillBuffersWithEdges(std::get<ir::Shader>(job.program), launch, random);
  return job;
}

// There are hundreds of rules, and a program of them that meets no other pass checks many at little cost.
validate::Job JobForRules(Random& random) {
  validate::Job job = JobOf(GenerateRuleShader(random), random);
  job.subjects = {validate::PassesUse({"opt_algebraic", "opt_peephole_ffma"})};
  return job;
}

// A pass that fails counts as at work, so that a target meets the failure. One that moves state needs a case to tell.
bool HasWork(const passes::Pass& pass, ir::Shader shader) {
  bool changed = true;
  if (!pass.moves) validate::Succeeds([&] { changed = ApplyPass(shader, DefaultStep(pass)); });
  return changed;
}

validate::Job JobForOnePass(Random& random) {
  constexpr int kPrograms = 4;
  const PassAim aim = ChoosePassAim(random);
  for (int attempt = 1;; ++attempt) {
    ir::Shader shader = GenerateShader(random, Repertoire::kAll, aim.focus);
    if (attempt < kPrograms && aim.after.empty() && !HasWork(*aim.pass, shader)) continue;
    validate::Job job = JobOf(std::move(shader), random);
    if (AimAtPass(job, aim, random) || attempt >= kPrograms) return job;
  }
}

// The standard passes leave few of the forms that the writer must take.
validate::Job JobForWriter(Random& random) {
  const Focus focus =
      random.Pick<Focus>({{},
                          {},
                          {Theme::kImages},
                          {Theme::kVariables},
                          {Theme::kBuffers},
                          {Theme::kFloats},
                          {Theme::kIntegers},
                          {Theme::kConstantFactors},
                          {Theme::kSubgroups},
                          {Theme::kStageIo, random.Pick({Stage::kVertex, Stage::kTessControl, Stage::kTessEval,
                                                         Stage::kGeometry, Stage::kFragment, Stage::kMesh})}});
  validate::Job job = JobOf(GenerateShader(random, Repertoire::kAll, focus), random);
  validate::SubjectOptions steps;
  if (random.OneIn(2)) steps.assign(kIntoSsa.begin(), kIntoSsa.end());
  for (int count = random.Between(-2, 3); count > 0; --count) steps.push_back(FormatStep(RandomStep(random)));
  job.subjects = {validate::PassesUse(std::move(steps)), {std::string(validate::subject::kSpirvWriter)}};
  return job;
}

validate::Job JobForAllocator(Random& random) {
  const Repertoire repertoire = random.Pick({Repertoire::kAll, Repertoire::kWords});
  validate::Job job = JobOf(GenerateShader(random, repertoire, {Theme::kPressure, Stage::kCompute}), random);
  MutateBudget(job, random);
  return job;
}

}  // namespace

passes::Step RandomStep(Random& random) {
  return RandomStep(random, passes::AllPasses()[random.Below(passes::AllPasses().size())]);
}

passes::Step RandomStep(Random& random, const passes::Pass& pass) {
  passes::Step step = DefaultStep(pass);
  PerturbOptions(step, random);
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

validate::Job GenerateJob(Random& random, Repertoire repertoire) {
  if (repertoire == Repertoire::kAll) {
    const uint32_t percent = random.Below(100);
    if (percent < 12) return JobForRules(random);
    if (percent < 42) return JobForOnePass(random);
    if (percent < 47) return JobForAllocator(random);
    if (percent < 63) return JobForWriter(random);
  }
  // Few programs would suit vec4 by chance.
  if (random.OneIn(3)) repertoire = Repertoire::kWords;
  validate::Job job = JobOf(GenerateShader(random, repertoire), random);
  if (random.OneIn(2)) {
    MutatePasses(job, random);
    if (random.OneIn(3)) DropBackEnd(job);
  }
  if (random.OneIn(4)) MutateBudget(job, random);
  if (random.OneIn(10)) ChooseSpirvWriter(job, random);
  if (random.OneIn(10)) MutateState(job, random);
  ChooseBackEnd(job, random);
  return job;
}

void SpliceJob(validate::Job& job, const validate::Job& donor, Random& random) {
  const auto* other = std::get_if<ir::Shader>(&donor.program);
  if (!std::holds_alternative<ir::Shader>(job.program) || other == nullptr) return MutateJob(job, random);
  if (job.cases.size() != 1) RenewCase(job, random);
  if (const auto* steps = FindUse(donor.subjects, validate::subject::kPasses); steps != nullptr && random.OneIn(4))
    PassesOf(job) = steps->options;
  ChangeValidly(job, [&](ir::Shader& shader) {
    ir::Shader source = *other;
    ApplyPass(source, passes::ParseStep("lower_returns").value());
    for (const std::string_view name : kIntoSsa) ApplyPass(source, passes::ParseStep(name).value());
    SpliceIr(shader, source, random);
  });
}

void MutateJob(validate::Job& job, Random& random) {
  if (job.cases.size() != 1 || random.OneIn(12)) RenewCase(job, random);
  if (random.OneIn(6)) MutatePasses(job, random);
  if (random.OneIn(12)) MutateBudget(job, random);
  if (random.OneIn(60)) ChooseSpirvWriter(job, random);
  if (!job.cases.empty() && random.OneIn(6)) MutateData(job.cases.front(), random);
  if (std::holds_alternative<SpirvProgram>(job.program)) {
    MutateSpirvJob(job, random);
  } else {
    for (int count = random.Between(1, 3); count > 0; --count) MutateProgram(job, random);
  }
  if (random.OneIn(job.cases.empty() || job.cases.front().state.empty() ? 24 : 3)) MutateState(job, random);
  if (random.OneIn(12) || !SuitsBackEnd(job)) ChooseBackEnd(job, random);
}

}  // namespace shrike::fuzz

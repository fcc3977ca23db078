#include "fuzz/targets/other_compilers.h"

#include <algorithm>

#include "fuzz/mutate/job_mutator.h"
#include "fuzz/mutate/spirv_job.h"
#include "fuzz/spirv/module.h"
#include "fuzz/triage/reduce/reduce.h"
#include "runtime/source/instructions.h"
#include "runtime/source/spirv.h"
#include "validate/job/load.h"
#include "validate/judge/job_state.h"
#include "validate/pipeline/check.h"
#include "validate/subjects/shrike/compile.h"

namespace shrike::fuzz {
namespace {

// Compilers unroll few loops unless they are asked to.
void AskForUnrolling(std::vector<uint32_t>& words, Random& random) {
  for (const SpirvInstruction& instr : SplitInstructions(words)) {
    if (instr.op != spv::Op::OpLoopMerge || instr.operands[2] != 0 || random.OneIn(3)) continue;
    words[&instr.operands[2] - words.data()] = static_cast<uint32_t>(spv::LoopControlMask::Unroll);
  }
}

// Our writer declares these for every exact instruction. GLSL cannot say them, and not every driver has them.
void DropFloatControls(std::vector<uint32_t>& words) {
  EditableModule module = EditableModule::Parse(words).value();
  std::erase_if(module.instrs, [](const EditableInstr& instr) {
    const auto between = [](uint32_t word, auto first, auto last) {
      return word >= std::to_underlying(first) && word <= std::to_underlying(last);
    };
    if (instr.op == spv::Op::OpCapability)
      return between(instr.operands[0], spv::Capability::DenormPreserve, spv::Capability::RoundingModeRTZ);
    return instr.op == spv::Op::OpExecutionMode &&
           between(instr.operands[1], spv::ExecutionMode::DenormPreserve, spv::ExecutionMode::RoundingModeRTZ);
  });
  words = module.Words();
}

using validate::Job;
using validate::SubjectUses;

// What all of them take.
validate::Features FeaturesOf(const validate::Subjects& subjects, const SubjectUses& uses) {
  validate::Features shared;
  for (const validate::SubjectUse& use : uses) {
    const validate::Features& taken = subjects.Find(use.name).features;
    shared = {shared.graphics && taken.graphics, shared.float_controls && taken.float_controls};
  }
  return shared;
}

// Gives the job valid SPIR-V, one case and these subjects. A fault of our own writer is for our own targets to find.
bool MakeReady(Job& job, const SubjectUses& uses) {
  return validate::Succeeds([&] {
    job = {validate::AsSpirv(job.program), job.cases, uses, job.seed};
    Unwrap(ValidateSpirv(std::get<SpirvProgram>(job.program).words));
    if (job.cases.empty()) job.cases = SeededCases(job, oracle::Precision::kVulkan);
    job.cases = {validate::ApplyState(job.cases.front())};
  });
}

Job MutateFor(const validate::Subjects& subjects, const SubjectUses& uses, ByteSpan input, Random& random) {
  Result<Job> job = random.OneIn(2) ? validate::ReadCaseFile(input) : std::unexpected(Error());
  if (job) {
    job->subjects = {};
    MutateJob(*job, random);
  }
  if (!job || !MakeReady(*job, uses)) return GenerateFor(subjects, uses, random);
  if (!FeaturesOf(subjects, uses).float_controls) DropFloatControls(std::get<SpirvProgram>(job->program).words);
  return *std::move(job);
}

}  // namespace

Job GenerateFor(const validate::Subjects& subjects, const SubjectUses& uses, Random& random) {
  const validate::Features features = FeaturesOf(subjects, uses);
  for (;;) {
    Job job = random.OneIn(2) ? GenerateJob(random) : GenerateSpirvJob(random);
    if (job.cases.empty() || (!features.graphics && job.cases[0].stage != Stage::kCompute) || !MakeReady(job, uses))
      continue;
    std::vector<uint32_t>& words = std::get<SpirvProgram>(job.program).words;
    if (random.OneIn(3)) AskForUnrolling(words, random);
    if (!features.float_controls || random.OneIn(2)) DropFloatControls(words);
    return job;
  }
}

std::string TargetName(const validate::Subject& subject) {
  std::string name(subject.name);
  std::ranges::replace(name, '-', '_');
  return name;
}

Target TargetFor(validate::Subjects& subjects, const validate::Subject& subject,
                 const std::optional<validate::SubjectOptions>& options) {
  const auto choose = [&subject, options](Random& random) {
    if (!options && subject.choose != nullptr) return subject.choose(random);
    return SubjectUses{{std::string(subject.name), options.value_or(validate::SubjectOptions())}};
  };
  const auto test = [&subjects, &subject, options](ByteSpan input) {
    Result<Job> job = validate::ReadCaseFile(input);
    if (!job) return validate::ReportOf(job.error());
    // The corpus may come from a run with other options.
    if (options || subject.choose == nullptr)
      job->subjects = {{std::string(subject.name), options.value_or(validate::SubjectOptions())}};
    return Check(*job, {.subjects = &subjects, .fuel = kFuzzingFuel, .own_case_fuel = kFuzzingFuel, .searches = false});
  };
  // A finding of the same subject keeps its options and its time limit.
  const auto seeds = [&subject, choose](const Job& given) {
    Random random(given.seed);
    Job job = given;
    const bool alike = !job.subjects.empty() && job.subjects.back().name == subject.name;
    if (!MakeReady(job, alike ? given.subjects : choose(random))) return std::vector<Bytes>();
    if (alike) job.timeout = given.timeout;
    return std::vector<Bytes>{StoredForm(job)};
  };
  return {.name = TargetName(subject),
          .weight = 4,
          .executes = true,
          .test = test,
          .mutate = [&subjects, choose](
                        ByteSpan input, Random& random,
                        const ByteMutator&) { return StoredForm(MutateFor(subjects, choose(random), input, random)); },
          .seeds = seeds,
          .guided = false};
}

}  // namespace shrike::fuzz

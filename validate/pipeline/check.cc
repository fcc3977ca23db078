#include "validate/pipeline/check.h"

#include <memory>
#include <span>

#include "compiler/analysis/analyses.h"
#include "compiler/ir/text.h"
#include "validate/ir/untouched.h"
#include "validate/machine/allocation.h"
#include "validate/machine/validator.h"
#include "validate/pipeline/checked_shader.h"
#include "validate/pipeline/compile.h"
#include "validate/pipeline/equivalence.h"
#include "validate/pipeline/job_state.h"
#include "validate/pipeline/judge.h"
#include "validate/pipeline/machine.h"

namespace shrike::validate {
namespace {

using passes::Step;

class Pipeline {
 public:
  Pipeline(const Job& job, const CheckOptions& options, Judge& judge, Blame& blame)
      : job_(job), options_(options), judge_(judge), blame_(blame) {}

  void RunFully() {
    CheckedShader checked(job_.program, judge_, blame_, options_.serialize);
    std::vector<uint64_t> hashes;
    FollowRecipe(job_.recipe, checked.shader(), [&](const Step& step) {
      std::vector<std::string_view> rules;
      const bool changed = checked.Apply(step, options_.fired ? &rules : nullptr);
      if (changed && options_.fired) options_.fired(step.pass->name, rules);
      hashes.push_back(changed ? HashBytes(checked.bytes()) : kUnchanged);
      return changed;
    });
    CheckTextRoundTrip(checked.shader(), blame_);
    CompareWithUnchecked(hashes, RunOutputs(checked.shader(), checked.judge()));
  }

  void RunFast() {
    blame_.Enter(OriginOf(job_.program));
    ir::Shader shader = Unwrap(ToIr(job_.program));
    RequireValid(shader, OriginOf(job_.program), blame_);
    std::optional<Snapshot> valid(shader);
    analysis::Analyses analyses(shader);
    std::unique_ptr<Judge> moved;
    const auto judge = [&]() -> Judge& { return moved ? *moved : judge_; };
    FollowRecipe(job_.recipe, shader, [&](const Step& step) {
      // Envelopes end at a pass that moves state, so the shader must run there too.
      const SharedState state = judge().state();
      const std::optional<ir::Shader> before = MovesState(step, state) ? std::optional(shader) : std::nullopt;
      if (before) judge().RunIr(shader, OriginOf(job_.program), nullptr);
      blame_.Enter(step.pass->name);
      passes::RewriteLog log;
      const bool changed = RunStep(step, shader, analyses, log, &*state);
      if (changed || !valid->IsUntouched(shader)) {
        RequireValid(shader, step.pass->name, blame_);
        SweepIfSparse(shader, analyses);
        valid.emplace(shader);
      }
      if (before) moved = std::make_unique<Judge>(judge().Across(*step.pass, *before, shader));
      return changed;
    });
    if (!job_.recipe.backend) judge().RunIr(shader, OriginOf(job_.program), nullptr);
    RunOutputs(shader, judge());
  }

 private:
  static constexpr uint64_t kUnchanged = 0;

  // What the recipe makes of the last IR.
  struct Outputs {
    abi::Kernel kernel;
    std::optional<SpirvProgram> spirv;
  };

  Outputs RunOutputs(const ir::Shader& shader, Judge& judge) {
    Outputs outputs;
    if (job_.recipe.backend) outputs.kernel = RunBackEnd(shader, judge);
    if (job_.recipe.write_spirv) {
      blame_.Enter(stage::kSpirvWriter);
      outputs.spirv = Unwrap(options_.write_spirv(shader));
      judge.RunSpirv(*outputs.spirv, shader);
    }
    return outputs;
  }

  abi::Kernel RunBackEnd(const ir::Shader& shader, Judge& judge) {
    const auto after_stage = [&](std::string_view stage, backend::Program& machine) {
      if (options_.after_backend_stage) options_.after_backend_stage(stage, machine);
      if (const std::optional<MachineError> error = ValidateMachineIr(machine)) {
        blame_.Fail(FindingKind::kInvalidIr, error->check, error->message, Print(shader) + ToText(machine));
      }
      if (stage != backend::kAllocateRegisters) return;
      if (const std::optional<MachineError> error = CheckAllocation(machine)) {
        blame_.Fail(FindingKind::kWrongResult, error->check, error->message, Print(shader) + ToText(machine));
      }
    };
    abi::Kernel kernel = Unwrap(CompileToMachine(shader, job_.recipe, blame_.AsListener(), after_stage)).kernel;
    judge.RunKernel(job_.recipe.isa, kernel, shader, /*to_the_bit=*/!options_.fast);
    return kernel;
  }

  // The round trips renumbered the shader after every pass, which must have made no difference.
  void CompareWithUnchecked(std::span<const uint64_t> hashes, const Outputs& outputs) {
    const auto after_step = [&](const Step&, bool changed, const ir::Shader& shader) {
      const uint64_t hash = changed ? HashBytes(options_.serialize(shader)) : kUnchanged;
      if (hashes.empty() || hashes.front() != hash) FailAsUnstable(shader, blame_);
      hashes = hashes.subspan(1);
    };
    const Compiled unchecked =
        Unwrap(CompileUnchecked(job_.program, job_.recipe, {blame_.AsListener(), after_step}, judge_.state()));
    if (unchecked.spirv != outputs.spirv) FailAsUnstable(unchecked.shader, blame_);
    blame_.Enter(IsaName(job_.recipe.isa));
    if (unchecked.machine && unchecked.machine->kernel != outputs.kernel) FailAsUnstable(unchecked.shader, blame_);
  }

  const Job& job_;
  const CheckOptions& options_;
  Judge& judge_;
  Blame& blame_;
};

}  // namespace

Report Check(const Job& job, const CheckOptions& options) {
  Blame blame(options.listener);
  Judge judge(job.seed, blame);
  const uint64_t fuel = options.FuelFor(job);
  // Only a finding of the last check needs the original.
  std::optional<SpirvProgram> original;
  Result<std::optional<Finding>> outcome = blame.Try([&] {
    judge.RunFirst(job.program, job.cases, fuel, KindsMovedBy(job.recipe));
    Pipeline pipeline(job, options, judge, blame);
    options.fast ? pipeline.RunFast() : pipeline.RunFully();
    const auto* mutant = std::get_if<SpirvProgram>(&job.program);
    original = job.original;
    if (original && mutant != nullptr) CheckEquivalence(*original, *mutant, judge.Cases(), fuel, job.seed, blame);
  });
  if (!outcome) return ReportOf(outcome.error());
  std::optional<Finding>& finding = *outcome;
  Report report = judge.Summary();
  if (!finding) return report;

  if (options.fast) {
    CheckOptions full = options;
    full.fast = false;
    if (Report pinned = Check(job, full); pinned.finding) return pinned;
  }
  report.Merge(ReportOf(*std::move(finding)));
  report.reproducer = WriteCaseFile({job.program, judge.Cases(), job.recipe, job.seed, original});
  return report;
}

Report CheckEach(const Result<std::vector<Job>>& jobs, const std::function<Report(const Job&)>& check) {
  if (!jobs) return ReportOf(jobs.error());
  if (jobs->empty()) return {.message = "it runs no shader"};
  Report report;
  for (const Job& job : *jobs) {
    if (!report.finding) report.Merge(check(job));
  }
  return report;
}

Report CheckAll(const Result<std::vector<Job>>& jobs, const CheckOptions& options) {
  return CheckEach(jobs, [&](const Job& job) { return Check(job, options); });
}

}  // namespace shrike::validate

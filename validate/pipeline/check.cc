#include "validate/pipeline/check.h"

#include <algorithm>

#include "compiler/analysis/analyses.h"
#include "compiler/ir/text.h"
#include "validate/machine/allocation.h"
#include "validate/pipeline/compile.h"
#include "validate/pipeline/judge.h"

namespace shrike::validate {
namespace {

using passes::RewriteLog;
using passes::Step;

// What one step hands to the next.
struct State {
  ir::Shader shader;
  // The shader's binary form. Fast mode leaves this and the runs empty.
  Bytes bytes;
  Judge::Runs runs;
};

class Pipeline {
 public:
  Pipeline(const Job& job, const CheckOptions& options, Judge& judge, Blame& blame)
      : job_(job), options_(options), judge_(judge), blame_(blame) {}

  void Run() {
    const std::string_view origin =
        std::holds_alternative<SpirvProgram>(job_.program) ? stage::kFrontEnd : stage::kIrReader;
    blame_.Enter(origin);
    state_.shader = Unwrap(ToIr(job_.program));
    RequireValid(state_.shader, origin, blame_);
    if (!options_.fast) {
      CheckTextRoundTrip(state_.shader, blame_);
      Advance(state_, origin, /*exact=*/false);
    }

    FollowRecipe(job_.recipe, state_.shader,
                 [&](const Step& step) { return options_.fast ? ApplyFast(step) : Apply(step); });

    if (!options_.fast) CheckTextRoundTrip(state_.shader, blame_);
    if (options_.fast && !job_.recipe.backend) judge_.RunIr(state_.shader, origin, nullptr);
    const std::optional<backend::Output> machine = job_.recipe.backend ? std::optional(RunBackEnd()) : std::nullopt;
    if (!options_.fast) CompareWithUnchecked(machine);
  }

 private:
  bool ApplyFast(const Step& step) {
    blame_.Enter(step.pass->name);
    RewriteLog log;
    const bool changed = RunStep(step, state_.shader, analyses_, log);
    RequireValid(state_.shader, step.pass->name, blame_);
    return changed;
  }

  bool Apply(const Step& step) {
    RewriteLog log;
    bool changed = false;
    if (std::optional<Finding> finding = blame_.Catch([&] { changed = CheckStep(step, state_, analyses_, log); })) {
      NameGuiltyRule(step, log.count, *finding);
      finding->detail += fmt::format("# before {}\n{}", FormatStep(step), Print(Before()));
      throw Found{*std::move(finding)};
    }
    hashes_.push_back(HashBytes(state_.bytes));
    return changed;
  }

  // If it fails, `state` keeps the bytes and runs from before the step.
  bool CheckStep(const Step& step, State& state, analysis::Analyses& analyses, RewriteLog& log) {
    const passes::Pass& pass = *step.pass;
    blame_.Enter(pass.name);
    analyses.Compute(pass.preserves);
    const bool changed = RunStep(step, state.shader, analyses, log);
    RequireValid(state.shader, pass.name, blame_);
    if (!changed && options_.serialize(state.shader) != state.bytes) {
      BreakContract(state.shader, "no change", "it changed the shader, and said that it had not");
    }
    for (const passes::Property property : pass.establishes) {
      const std::string name(PropertyName(property));
      if (!Holds(property, state.shader)) BreakContract(state.shader, name, "it did not establish " + name);
    }
    if (!changed) return false;
    if (const std::optional<std::string_view> stale = analyses.FindStale()) {
      BreakContract(state.shader, std::string(*stale), fmt::format("it did not preserve {}", *stale));
    }
    analyses.Invalidate();
    Advance(state, pass.name, pass.float_exact && !log.inexact);
    return true;
  }

  [[noreturn]] void BreakContract(const ir::Shader& shader, std::string check, std::string message) const {
    blame_.Fail(FindingKind::kBrokenContract, std::move(check), std::move(message), Print(shader));
  }

  // Goes on from a round-tripped copy of the shader, once that has run correctly.
  void Advance(State& state, std::string_view producer, bool exact) {
    Bytes bytes = RoundTrip(state.shader, blame_, options_.serialize);
    state.runs = judge_.RunIr(state.shader, producer, exact ? &state.runs : nullptr);
    state.bytes = std::move(bytes);
  }

  ir::Shader Before() const { return ir::Deserialize(state_.bytes).value(); }

  // Finds the shortest run of the step's rewrites that fails in the same way. The last of them is guilty.
  void NameGuiltyRule(const Step& step, uint64_t rewrites, Finding& finding) {
    std::string_view rule;
    const auto fails_within = [&](uint64_t limit) {
      State state{Before(), state_.bytes, state_.runs};
      analysis::Analyses analyses(state.shader);
      RewriteLog log{.limit = limit};
      const std::optional<Finding> again = blame_.Catch([&] { CheckStep(step, state, analyses, log); });
      const bool fails = again && again->kind == finding.kind && again->pass == finding.pass;
      if (fails) rule = log.last_rule;
      return fails;
    };
    if (rewrites == 0 || !fails_within(rewrites)) return;
    for (uint64_t low = 0, high = rewrites; low < high;) {
      const uint64_t middle = low + (high - low) / 2;
      if (fails_within(middle)) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    if (rule.empty()) return;
    finding.check = rule;
    finding.message += fmt::format("; the guilty rule is {}", rule);
  }

  backend::Output RunBackEnd() {
    const auto after_stage = [&](std::string_view stage, backend::Program& machine) {
      if (options_.after_backend_stage) options_.after_backend_stage(stage, machine);
      if (stage != backend::kAllocateRegisters) return;
      if (const std::optional<AllocationError> error = CheckAllocation(machine)) {
        blame_.Fail(FindingKind::kWrongResult, error->check, error->message, Print(state_.shader));
      }
    };
    backend::Output output =
        Unwrap(CompileToMachine(state_.shader, *job_.recipe.backend, blame_.AsListener(), after_stage));
    judge_.RunKernel(output.kernel, state_.shader, /*to_the_bit=*/!options_.fast);
    return output;
  }

  // The round trips renumbered the shader after every pass, which must have made no difference.
  void CompareWithUnchecked(const std::optional<backend::Output>& machine) {
    constexpr const char* kCheck = "unchecked compile";
    constexpr const char* kMessage = "its result depends on handles, on the order of uses, or on chance";
    size_t steps = 0;
    const auto after_step = [&](const Step&, bool changed, const ir::Shader& shader) {
      const size_t step = steps++;
      const bool same = step < hashes_.size() && (changed ? HashBytes(options_.serialize(shader)) == hashes_[step]
                                                          : step == 0 || hashes_[step] == hashes_[step - 1]);
      if (!same) BreakContract(shader, kCheck, kMessage);
    };
    const Compiled unchecked = Unwrap(CompileUnchecked(job_.program, job_.recipe, {blame_.AsListener(), after_step}));
    blame_.Enter(stage::kBackEnd);
    if (machine && unchecked.machine->kernel != machine->kernel) BreakContract(unchecked.shader, kCheck, kMessage);
  }

  const Job& job_;
  const CheckOptions& options_;
  Judge& judge_;
  Blame& blame_;
  State state_;
  analysis::Analyses analyses_{state_.shader};
  // Of the shader after each step.
  std::vector<uint64_t> hashes_;
};

}  // namespace

Report Check(const Job& job, const CheckOptions& options) {
  Blame blame(options.listener);
  Judge judge(job.seed, blame);
  Result<void> usable;
  std::optional<Finding> finding = blame.Catch([&] {
    usable = Guard([&] {
      judge.RunFirst(job.program, job.cases, job.cases.empty() ? options.fuel : options.own_case_fuel);
      Pipeline(job, options, judge, blame).Run();
    });
  });
  if (!usable) return ReportOf(usable.error());
  Report report = judge.Summary();
  if (!finding) return report;

  if (options.fast) {
    CheckOptions full = options;
    full.fast = false;
    if (Report pinned = Check(job, full); pinned.finding) return pinned;
  }
  report.Merge(ReportOf(*std::move(finding)));
  report.reproducer = WriteCaseFile({job.program, judge.Cases(), job.recipe, job.seed});
  return report;
}

Report CheckAll(const Result<std::vector<Job>>& jobs, const CheckOptions& options) {
  if (!jobs) return ReportOf(jobs.error());
  if (jobs->empty()) return {.message = "it runs no shader"};
  Report report;
  for (const Job& job : *jobs) {
    if (!report.finding) report.Merge(Check(job, options));
  }
  return report;
}

}  // namespace shrike::validate

#include "validate/gate/trial.h"

#include <algorithm>
#include <ranges>

#include "compiler/ir/clone.h"
#include "compiler/ir/text.h"
#include "compiler/ir/walk.h"
#include "runtime/base/random.h"
#include "validate/pipeline/checked_shader.h"
#include "validate/pipeline/job_state.h"

namespace shrike::validate {
namespace {

using passes::Step;

constexpr int kMaxRounds = 32;

// An equal shader whose instructions are numbered backwards, and whose use lists run the other way.
ir::Shader Scrambled(ir::Shader shader) {
  const std::vector<ir::InstrId> instrs = AllInstrs(shader);
  ir::CloneMap unused;
  for (const ir::InstrId instr : std::views::reverse(instrs)) {
    if (shader[instr].op == ir::Op::kPhi || shader[instr].kind() == ir::OpKind::kJump) continue;
    shader.Replace(instr, CopyInstr(shader, instr, Before(shader, instr), unused));
  }
  return shader;
}

Step ChooseOptions(const passes::Pass& pass, uint64_t seed) {
  Step step = DefaultStep(pass);
  Random random(seed);
  for (size_t i = 0; seed != 0 && i < step.options.size(); ++i)
    step.options[i] = random.Below(uint64_t{pass.options[i].max} + 1);
  return step;
}

bool IsRegistered(const Step& step) {
  return std::ranges::any_of(passes::AllPasses(), [&](const passes::Pass& pass) { return &pass == step.pass; });
}

class Trial {
 public:
  Trial(const Job& job, const CheckOptions& options)
      : job_(job), options_(options), blame_(options.listener), judge_(job.seed, blame_) {}

  // Gates the passes that move device state, or the others.
  TrialResult Run(std::span<const Approach> approaches, std::span<const passes::Pass* const> gated, bool with_state) {
    TrialResult result{.passes = std::vector<Report>(gated.size())};
    const auto takes_part = [&](const passes::Pass* pass) { return pass->moves.has_value() == with_state; };
    if (std::ranges::none_of(gated, takes_part)) return result;
    std::optional<CheckedShader> start;
    result.other = Attempt([&] {
      judge_.RunFirst(job_.program, job_.cases, options_.FuelFor(job_),
                      with_state ? AllStateKinds() : std::vector<StateKind>());
      if (!with_state || !judge_.state().empty()) start.emplace(job_.program, judge_, blame_);
    });
    result.input = result.other.verdict > Verdict::kPass ? result.other : judge_.Summary();
    if (!start) return result;

    for (const Approach& approach : approaches) {
      steps_.clear();
      CheckedShader prepared = *start;
      const Report preparation = Attempt([&] {
        for (const Step& step : approach.steps) ApplyWithPrerequisites(step, prepared.shader(), Recording(prepared));
      });
      result.other.Merge(preparation);
      const size_t shared_steps = steps_.size();
      for (size_t i = 0; i < gated.size() && preparation.verdict < Verdict::kUnsupported; ++i) {
        if (!takes_part(gated[i])) continue;
        steps_.resize(shared_steps);
        bool changed = false;
        const Report report =
            Attempt([&] { changed = Gate(ChooseOptions(*gated[i], approach.options_seed), prepared); });
        if (report.finding) (report.finding->pass == gated[i]->name ? result.passes[i] : result.other).Merge(report);
        if (changed) result.passes[i].Merge({.verdict = judge_.Summary().verdict});
      }
    }
    return result;
  }

 private:
  Report Attempt(const std::function<void()>& work) {
    Result<std::optional<Finding>> outcome = blame_.Try(work);
    if (!outcome) return ReportOf(outcome.error());
    std::optional<Finding>& finding = *outcome;
    if (!finding) return {};
    Report report = ReportOf(*std::move(finding));
    // A case file can only name registered passes. The fuzzer of an outside pass adds that itself.
    std::vector<Step> steps;
    std::ranges::copy_if(steps_, std::back_inserter(steps), IsRegistered);
    // These did nothing, but a replay would make state for them.
    if (judge_.state().empty()) std::erase_if(steps, [](const Step& step) { return step.pass->moves.has_value(); });
    report.reproducer = WriteCaseFile({job_.program, judge_.Cases(), {std::move(steps), std::nullopt}, job_.seed});
    return report;
  }

  passes::ApplyStep Recording(CheckedShader& checked) {
    return [this, &checked](const Step& step) {
      std::vector<std::string_view> rules;
      const bool changed = checked.Apply(steps_.emplace_back(step), options_.fired ? &rules : nullptr);
      if (changed && options_.fired) options_.fired(step.pass->name, rules);
      return changed;
    };
  }

  // Returns whether the step changed the shader.
  bool Gate(const Step& step, CheckedShader checked) {
    const passes::ApplyStep apply = [&](const Step& next) {
      if (&next != &step) return Recording(checked)(next);
      const Bytes before = checked.bytes();
      const SharedState state = checked.judge().state();
      const bool changed = Recording(checked)(step);
      if (changed) CheckDeterminism(step, state, before, checked.bytes());
      return changed;
    };
    for (int round = 0; round < kMaxRounds; ++round) {
      if (!ApplyWithPrerequisites(step, checked.shader(), apply)) return round > 0;
    }
    blame_.Enter(step.pass->name);
    blame_.Fail(FindingKind::kBrokenContract, "fixed point",
                fmt::format("it still reports a change after {} runs", kMaxRounds), Print(checked.shader()));
  }

  void CheckDeterminism(const Step& step, const SharedState& state, const Bytes& before, const Bytes& after) {
    ir::Shader shader = Scrambled(ir::Deserialize(before).value());
    analysis::Analyses analyses(shader);
    passes::RewriteLog log;
    blame_.Enter(step.pass->name);
    RunStep(step, shader, analyses, log, &*state);
    RequireValid(shader, step.pass->name, blame_);
    if (Serialize(shader) != after) FailAsUnstable(shader, blame_);
  }

  const Job& job_;
  const CheckOptions& options_;
  Blame blame_;
  Judge judge_;
  // Those applied so far.
  std::vector<Step> steps_;
};

}  // namespace

TrialResult RunTrial(const Job& job, std::span<const Approach> approaches, std::span<const passes::Pass* const> gated,
                     const CheckOptions& options) {
  TrialResult result = Trial(job, options).Run(approaches, gated, /*with_state=*/false);
  TrialResult with_state = Trial(job, options).Run(approaches, gated, /*with_state=*/true);
  for (size_t i = 0; i < gated.size(); ++i) result.passes[i].Merge(std::move(with_state.passes[i]));
  result.other.Merge(std::move(with_state.other));
  if (result.input.verdict != Verdict::kPass) result.input.Merge(std::move(with_state.input));
  return result;
}

}  // namespace shrike::validate

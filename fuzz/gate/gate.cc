// Each input is tried in a process of its own, with all the gated passes at once, since they share its first run.
#include "fuzz/gate/gate.h"

#include <algorithm>
#include <map>

#include "compiler/passes/algebraic/algebraic.h"
#include "fuzz/gate/meter.h"
#include "fuzz/mutate/job_mutator.h"
#include "fuzz/record/packing.h"
#include "runtime/base/file.h"
#include "validate/gate/trial.h"
#include "validate/isolate/isolate.h"
#include "validate/job/load.h"
#include "validate/pipeline/compile.h"

namespace shrike::fuzz {
namespace {

using validate::Job;
using validate::Report;
using Passes = std::span<const passes::Pass* const>;

constexpr uint64_t kFuel = 2000;
constexpr size_t kBatch = 32;
constexpr double kStageSeconds = 25;

// How to make an input: from a job of the corpus or from nothing, and then by mutations.
struct Input {
  std::string name;
  const Job* source = nullptr;
  uint64_t seed = 0;
  std::vector<uint64_t> mutations = {};

  Job Make() const {
    Random random(seed);
    Job job = source != nullptr ? *source : GenerateJob(random);
    if (job.cases.empty()) RenewCase(job, random);
    for (const uint64_t mutation : mutations) {
      Random choices(mutation);
      // IR has the richer mutations.
      if (Result<ir::Shader> shader = validate::ToIr(job.program); shader && !choices.OneIn(4))
        job.program = *std::move(shader);
      MutateJob(job, choices);
    }
    return job;
  }

  Input Mutant(Random& random) const {
    Input mutant = *this;
    if (mutations.empty()) mutant.name = "a mutant of " + name;
    mutant.mutations.push_back(random.Next());
    return mutant;
  }

  // The input as it is, in SSA form, and after random passes.
  std::vector<validate::Approach> Approaches() const {
    Random random(mutations.empty() ? seed : mutations.back());
    std::vector<validate::Approach> approaches = {{}, {}, {.options_seed = random.Next()}};
    for (const char* name :
         {"inline_functions", "lower_var_copies", "lower_global_vars_to_local", "lower_vars_to_ssa", "opt_copy_prop"}) {
      approaches[1].steps.push_back(passes::ParseStep(name).value());
    }
    if (random.OneIn(2)) approaches[2].steps = approaches[1].steps;
    for (int added = random.Between(1, 8); added > 0; --added) approaches[2].steps.push_back(RandomStep(random));
    return approaches;
  }
};

std::string PackTrial(const validate::TrialResult& result) {
  std::string packed = PackReport(result.input) + PackReport(result.other);
  for (const Report& report : result.passes) packed += PackReport(report);
  return packed;
}

class Gate {
 public:
  Gate(Passes gated, const GateOptions& options) : gated_(gated), options_(options), changed_(gated.size()) {
    for (const passes::Pass* pass : gated) report_.verdicts.push_back({pass});
    for (const std::string& root : options.corpus) {
      for (const std::string& path : validate::ListInputs(root)) Load(path);
    }
  }

  GateReport Run() {
    // Children inherit the parsed rules.
    passes::AlgebraicRules();
    Random random(options_.seed);
    std::vector<Input> inputs;
    inputs.reserve(corpus_.size() + options_.count);
    for (const auto& [path, job] : corpus_) inputs.push_back({path, &job, random.Next()});
    for (uint64_t i = 0; i < options_.count; ++i) {
      const bool generate = corpus_.empty() || i % 2 == 0;
      inputs.push_back(generate ? Input{"a generated program", nullptr, random.Next()}
                                : inputs[random.Below(corpus_.size())].Mutant(random));
    }
    Try(inputs, 0, gated_.size());
    for (size_t pass = 0; pass < gated_.size(); ++pass) TopUp(pass, random);
    meter_.TakeSample();
    if (options_.reproduce_crashes) {
      for (GateVerdict& verdict : report_.verdicts) {
        for (GateFinding& found : verdict.findings) ReproduceCrash(found, verdict.pass);
      }
      for (GateFinding& found : report_.others) ReproduceCrash(found, nullptr);
    }
    return std::move(report_);
  }

 private:
  void Load(const std::string& path) {
    Result<std::vector<Job>> jobs = Guard([&] { return Unwrap(validate::LoadJobs(path, Unwrap(ReadFile(path)))); });
    if (!jobs) return report_.skipped.push_back(fmt::format("{}: {}", path, jobs.error().message));
    for (Job& job : *jobs) {
      job.cases.resize(std::min<size_t>(job.cases.size(), 1));
      corpus_.emplace_back(path, std::move(job));
    }
  }

  // `random` is a copy, so that a pass's verdict does not depend on which others are gated with it.
  void TopUp(size_t pass, Random random) {
    const GateVerdict& verdict = report_.verdicts[pass];
    for (uint64_t made = 0;
         made < options_.count && verdict.findings.empty() && !verdict.accepted() && verdict.changed > 0;) {
      std::vector<Input> batch;
      for (; batch.size() < kBatch && made < options_.count; ++made)
        batch.push_back(random.Pick(changed_[pass]).Mutant(random));
      Try(batch, pass, 1);
    }
  }

  // Gates `count` of the passes, from `first` on.
  void Try(const std::vector<Input>& inputs, size_t first, size_t count) {
    const auto fired = [&](std::string_view pass, std::span<const std::string_view> rules) {
      meter_.counters().CountFired(pass, rules);
    };
    const auto task = [&](size_t index, const validate::StageListener& listener) {
      const Input& input = inputs[index];
      return PackTrial(RunTrial(input.Make(), input.Approaches(), gated_.subspan(first, count),
                                {.fuel = kFuel, .own_case_fuel = kFuel, .listener = listener, .fired = fired}));
    };
    const auto done = [&](size_t index, const std::expected<std::string, validate::Finding>& result) {
      const std::span<GateVerdict> verdicts = std::span(report_.verdicts).subspan(first, count);
      for (GateVerdict& verdict : verdicts) ++verdict.inputs;
      if (result) return meter_.Count(TakeTrial(*result, inputs[index], first, count));
      const auto guilty = std::ranges::find(verdicts, result.error().pass, &GateVerdict::name);
      AddFinding(guilty != verdicts.end() ? guilty->findings : report_.others,
                 {inputs[index].name, result.error(), ""});
      fatal_inputs_.emplace(result.error().signature(), inputs[index]);
      meter_.Count(ReportOf(result.error()));
    };
    meter_.Expect(inputs.size());
    validate::RunIsolated(inputs.size(), {options_.processes, kStageSeconds}, task, done);
  }

  // Returns what became of the input as a whole.
  Report TakeTrial(std::string_view packed, const Input& input, size_t first, size_t count) {
    Report whole = TakeReport(packed);
    const auto take = [&](std::vector<GateFinding>& findings) {
      const Report report = TakeReport(packed);
      if (report.finding) {
        AddFinding(findings, {input.name, *report.finding, report.reproducer});
        whole.verdict = report.verdict;
      }
      return report.verdict;
    };
    take(report_.others);
    for (size_t pass = first; pass < first + count; ++pass) {
      if (take(report_.verdicts[pass].findings) != validate::Verdict::kPass) continue;
      ++report_.verdicts[pass].changed;
      changed_[pass].push_back(input);
    }
    return whole;
  }

  // A process that dies leaves no case file. This writes one for each approach, and sees which of them dies alike.
  void ReproduceCrash(GateFinding& found, const passes::Pass* pass) const {
    const std::string signature = found.finding.signature();
    if (found.finding.kind != validate::FindingKind::kCrash || !fatal_inputs_.contains(signature)) return;
    const Input& input = fatal_inputs_.at(signature);
    for (validate::Approach& approach : input.Approaches()) {
      if (!found.reproducer.empty()) return;
      if (pass != nullptr) approach.steps.push_back(DefaultStep(*pass));
      const validate::SharedFile case_file;
      const auto task = [&](size_t, const validate::StageListener& listener) {
        const Job made = input.Make();
        const Job job = {made.program, made.cases, {approach.steps, std::nullopt}, made.seed};
        case_file.Append(WriteCaseFile(job));
        return Check(job, {.fuel = kFuel, .own_case_fuel = kFuel, .listener = listener}).message;
      };
      validate::RunIsolated(1, {.stage_seconds = kStageSeconds}, task, [&](size_t, const auto& result) {
        if (!result && result.error().signature() == signature) found.reproducer = case_file.Read();
      });
    }
  }

  Passes gated_;
  const GateOptions& options_;
  std::vector<std::pair<std::string, Job>> corpus_;
  // For each pass, the conclusive inputs that it changed.
  std::vector<std::vector<Input>> changed_;
  // By signature, the first input that ended its process.
  std::map<std::string, Input> fatal_inputs_;
  GateReport report_;
  GateMeter meter_{report_, options_.observer};
};

}  // namespace

void AddFinding(std::vector<GateFinding>& findings, GateFinding found) {
  const auto signature = [](const GateFinding& one) { return one.finding.signature(); };
  const auto known = std::ranges::find(findings, signature(found), signature);
  if (known == findings.end()) return findings.push_back(std::move(found));
  ++known->count;
}

GateReport RunGate(Passes gated, const GateOptions& options) { return Gate(gated, options).Run(); }

}  // namespace shrike::fuzz

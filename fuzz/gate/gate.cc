// Each input is tried in a process of its own, with all the gated passes at once, since they share its first run.
#include "fuzz/gate/gate.h"

#include <algorithm>
#include <ranges>

#include "compiler/passes/algebraic/algebraic.h"
#include "fuzz/mutate/job_mutator.h"
#include "runtime/base/file.h"
#include "validate/finding/crash_log.h"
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

// A child's reports travel as three fields each, which end with a NUL: the verdict, the finding and its reproducer.
std::string Pack(const validate::TrialResult& result) {
  std::string packed;
  const auto add = [&](const Report& report) {
    packed += fmt::format("{1}{0}{2}{0}{3}{0}", '\0', VerdictName(report.verdict),
                          report.finding ? FormatForLog(*report.finding) : "", report.reproducer);
  };
  std::ranges::for_each(result.passes, add);
  add(result.other);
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
    const auto task = [&](size_t index, const validate::StageListener& listener) {
      const Input& input = inputs[index];
      return Pack(RunTrial(input.Make(), input.Approaches(), gated_.subspan(first, count),
                           {.fuel = kFuel, .own_case_fuel = kFuel, .listener = listener}));
    };
    const auto done = [&](size_t index, const std::expected<std::string, validate::Finding>& result) {
      const std::span<GateVerdict> verdicts = std::span(report_.verdicts).subspan(first, count);
      for (GateVerdict& verdict : verdicts) ++verdict.inputs;
      if (result) return Unpack(*result, inputs[index], first, count);
      const auto guilty =
          std::ranges::find(verdicts, result.error().pass, [](const GateVerdict& v) { return v.pass->name; });
      AddFinding(guilty != verdicts.end() ? guilty->findings : report_.others,
                 {inputs[index].name, result.error(), ""});
    };
    validate::RunIsolated(inputs.size(), {.processes = options_.processes, .stage_seconds = 25}, task, done);
  }

  void Unpack(std::string_view packed, const Input& input, size_t first, size_t count) {
    std::vector<std::string_view> fields;
    for (const auto field : std::views::split(packed, '\0')) fields.emplace_back(field.begin(), field.end());
    for (size_t i = 0; i <= count; ++i) {
      if (std::optional<validate::Finding> finding = validate::ReadCrashLog(fields.at(3 * i + 1), "")) {
        AddFinding(i < count ? report_.verdicts[first + i].findings : report_.others,
                   {input.name, *std::move(finding), std::string(fields.at(3 * i + 2))});
      } else if (i < count && fields[3 * i] == VerdictName(validate::Verdict::kPass)) {
        ++report_.verdicts[first + i].changed;
        changed_[first + i].push_back(input);
      }
    }
  }

  Passes gated_;
  const GateOptions& options_;
  std::vector<std::pair<std::string, Job>> corpus_;
  // For each pass, the conclusive inputs that it changed.
  std::vector<std::vector<Input>> changed_;
  GateReport report_;
};

}  // namespace

void AddFinding(std::vector<GateFinding>& findings, GateFinding found) {
  const auto signature = [](const GateFinding& known) { return known.finding.signature(); };
  if (std::ranges::count(findings, signature(found), signature) == 0) findings.push_back(std::move(found));
}

GateReport RunGate(Passes gated, const GateOptions& options) { return Gate(gated, options).Run(); }

}  // namespace shrike::fuzz

// Each input is tried in a worker, with all the candidates at once, since they share its first run.
#include "fuzz/gate/gate.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <utility>

#include "compiler/passes/algebraic/algebraic.h"
#include "fuzz/gate/trial.h"
#include "fuzz/mutate/job_mutator.h"
#include "fuzz/steer/feature_sets.h"
#include "fuzz/targets/other_compilers.h"
#include "oracle/search/search.h"
#include "runtime/base/file.h"
#include "runtime/source/spirv.h"
#include "validate/isolate/service.h"
#include "validate/job/load.h"
#include "validate/subjects/shrike/compile.h"

namespace shrike::fuzz {
namespace {

using validate::Job;
using validate::Report;
using validate::Verdict;

// For a pass, which takes every input many times.
constexpr uint64_t kPassFuel = 2000;
constexpr size_t kBatch = 32;
constexpr double kSecondsBetweenSamples = 0.2;
constexpr const char* kGateTarget = "gate";

// How to make an input: from a file or from nothing, and then by mutations.
struct Input {
  std::string path;
  uint64_t seed = 0;
  std::vector<uint64_t> mutations = {};

  std::string name() const {
    return (mutations.empty() ? "" : "a mutant of ") + (path.empty() ? "a generated program" : path);
  }

  Input Mutant(Random& random) const {
    Input mutant = *this;
    mutant.mutations.push_back(random.Next());
    return mutant;
  }

  // For a pass: the input as it is, in SSA form, and after random passes.
  std::vector<Approach> Approaches() const {
    Random random(mutations.empty() ? seed : mutations.back());
    std::vector<Approach> approaches = {{}, {{kIntoSsa.begin(), kIntoSsa.end()}}, {.options_seed = random.Next()}};
    if (random.OneIn(2)) approaches[2].passes = approaches[1].passes;
    for (int added = random.Between(1, 8); added > 0; --added)
      approaches[2].passes.push_back(FormatStep(RandomStep(random)));
    return approaches;
  }
};

void AddFinding(std::vector<GateFinding>& findings, const Input& input, const Report& report) {
  if (!report.finding) return;
  const auto signature = [](const GateFinding& one) { return one.finding.signature(); };
  const auto known = std::ranges::find(findings, report.finding->signature(), signature);
  if (known == findings.end()) return findings.push_back({input.name(), *report.finding, report.reproducer});
  ++known->count;
}

std::vector<Job> WithinFeatureSets(std::vector<Job> jobs, const validate::Subjects& subjects) {
  const FeatureSets sets(subjects.settings().feature_sets);
  const auto is_outside = [&](const Job& job) { return !sets.empty() && !sets.Allow(validate::AsSpirv(job.program)); };
  if (std::erase_if(jobs, is_outside) != 0 && jobs.empty()) Unsupported("it is outside the feature sets");
  return jobs;
}

class Gate {
 public:
  Gate(const std::vector<Candidate>& candidates, const GateOptions& options)
      : candidates_(candidates),
        options_(options),
        ours_(options.subjects->AreOurs(candidates.front().uses)),
        changed_(candidates.size()) {
    for (const Candidate& candidate : candidates) report_.verdicts.push_back({candidate, ours_});
    report_.record.targets[kGateTarget].AddSample(0, 0);
  }

  GateReport Run() && {
    // Workers inherit the parsed rules.
    if (ours_) passes::AlgebraicRules();
    Random random(options_.seed);
    std::vector<Input> inputs;
    for (const std::string& root : options_.corpus) {
      for (std::string& path : validate::ListInputs(root, validate::HasInputExtension, options_.source))
        inputs.push_back({std::move(path), random.Next()});
    }
    const size_t files = inputs.size();
    for (uint64_t i = 0; i < options_.count; ++i) {
      const bool generate = !ours_ || files == 0 || i % 2 == 0;
      inputs.push_back(generate ? Input{"", random.Next()} : inputs[random.Below(files)].Mutant(random));
    }
    Try(inputs, 0, candidates_.size());
    for (size_t index = 0; ours_ && index < candidates_.size(); ++index) TopUp(index, random);
    TakeSample();
    return std::move(report_);
  }

 private:
  // In a worker, which reads each file once.
  Result<std::vector<Job>> MakeJobs(const Input& input) {
    Random random(input.seed);
    const auto load = [&] {
      const Bytes contents = Unwrap(ReadFile(input.path));
      std::vector<Job> jobs = Unwrap(options_.source.validation == Validation::kStrict
                                         ? validate::LoadValidJobs(input.path, contents, options_.source)
                                         : validate::LoadJobs(input.path, contents, nullptr, options_.source));
      for (Job& job : jobs) {
        auto* module = std::get_if<SpirvProgram>(&job.program);
        if (module != nullptr && job.cases.empty()) module->specialization = oracle::StartingSpecialization(*module);
      }
      return jobs;
    };
    if (!ours_ && input.path.empty())
      return std::vector{GenerateFor(*options_.subjects, candidates_.front().uses, random)};
    if (!ours_) return Guard([&] { return WithinFeatureSets(load(), *options_.subjects); });
    if (!input.path.empty() && !loaded_.contains(input.path)) {
      Result<std::vector<Job>>& jobs = loaded_[input.path] = Guard(load);
      for (size_t i = 0; jobs && i < jobs->size(); ++i)
        (*jobs)[i].cases.resize(std::min<size_t>((*jobs)[i].cases.size(), 1));
    }
    Result<std::vector<Job>> jobs = input.path.empty() ? std::vector<Job>() : loaded_[input.path];
    if (!input.path.empty() && input.mutations.empty() && (!jobs || jobs->empty())) return jobs;
    if (!jobs || jobs->empty()) jobs = std::vector{GenerateJob(random)};
    if (!input.mutations.empty()) jobs = std::vector{random.Pick(*jobs)};
    for (Job& job : *jobs) {
      job.subjects = {};
      // For another compiler, the search chooses the cases of a shader that is taken as it is.
      if (job.cases.empty() && (ours_ || input.path.empty() || !input.mutations.empty())) RenewCase(job, random);
      for (const uint64_t mutation : input.mutations) {
        Random choices(mutation);
        // IR has the richer mutations.
        if (Result<ir::Shader> shader = validate::ToIr(job.program); shader && !choices.OneIn(4))
          job.program = *std::move(shader);
        Job mutant = job;
        MutateJob(mutant, choices);
        const auto* module = std::get_if<SpirvProgram>(&mutant.program);
        if (module == nullptr || ValidateSpirv(module->words)) job = std::move(mutant);
      }
      job.outside_pass = options_.outside_pass;
    }
    return jobs;
  }

  // In a worker.
  TrialResult TryOne(const Input& input, std::span<const Candidate> candidates) {
    validate::CheckOptions options = {.subjects = options_.subjects,
                                      .fired = std::bind_front(&Counters::CountFired, &*counters_)};
    if (ours_) options.fuel = options.own_case_fuel = kPassFuel;
    TrialResult result = {.input = {.message = "it runs no shader"},
                          .candidates = std::vector<Report>(candidates.size())};
    const Result<std::vector<Job>> jobs = MakeJobs(input);
    if (!jobs) result.input = validate::ReportOf(jobs.error());
    for (const Job& job : jobs.value_or(std::vector<Job>()))
      result.Merge(RunTrial(job, ours_ ? input.Approaches() : std::vector<Approach>(1), candidates, options));
    return result;
  }

  // `random` is a copy, so that a pass's verdict does not depend on which others are gated with it.
  void TopUp(size_t index, Random random) {
    const GateVerdict& verdict = report_.verdicts[index];
    for (uint64_t made = 0; made < options_.count && verdict.findings.empty() && verdict.changed > 0 &&
                            verdict.changed < kMinChangedInputs;) {
      std::vector<Input> batch;
      for (; batch.size() < kBatch && made < options_.count; ++made)
        batch.push_back(random.Pick(changed_[index]).Mutant(random));
      Try(batch, index, 1);
    }
  }

  // With `count` of the candidates, from `first` on.
  void Try(const std::vector<Input>& inputs, size_t first, size_t count) {
    const auto candidates = std::span(candidates_).subspan(first, count);
    progress_.planned += inputs.size();
    const validate::PoolOptions pool = {
        options_.processes, ours_ ? validate::kFuzzingStepSeconds : validate::kStepSeconds, [&] { return !hung_; }};
    RunPool(
        inputs.size(), pool, [&](size_t index) { return TryOne(inputs[index], candidates); },
        [&](size_t index, const validate::Answer<TrialResult>& answer) {
          Count(inputs[index],
                answer ? *answer : ResultOfDeath(answer.error().finding, answer.error().held, candidates), first);
        });
  }

  void Count(const Input& input, const TrialResult& result, size_t first) {
    Report whole = result.input;
    AddFinding(report_.others, input, result.other);
    for (size_t index = first; index < first + result.candidates.size(); ++index) {
      const Report& report = result.candidates[index - first];
      GateVerdict& verdict = report_.verdicts[index];
      if (!ours_ && report.verdict == Verdict::kInvalid)
        Reject("{}: on {}, {}", verdict.candidate.name, input.name(), report.message);
      if (result.input.verdict > Verdict::kPass && !report.finding) continue;
      AddFinding(verdict.findings, input, report);
      ++verdict.inputs;
      verdict.refused += report.verdict == Verdict::kUnsupported;
      verdict.compared += result.input.verdict == Verdict::kPass && report.verdict != Verdict::kUnsupported;
      verdict.changed += report.verdict == Verdict::kPass;
      if (report.verdict == Verdict::kPass) changed_[index].push_back(input);
      if (report.verdict > whole.verdict && report.verdict > Verdict::kPass) whole = report;
      hung_ = hung_ || (!ours_ && report.finding && report.finding->cause == validate::kTimeout);
    }
    counters_->CountInput(result.other.finding ? result.other : whole);
    if (!input.path.empty() && input.mutations.empty()) report_.files.push_back({input.path, std::move(whole)});
    if (++progress_.tried == 1 || validate::Now() - start_ >= report_.record.seconds + kSecondsBetweenSamples)
      TakeSample();
  }

  void TakeSample() {
    Record& record = report_.record;
    progress_.seconds = record.seconds = validate::Now() - start_;
    record.Absorb(kGateTarget, *counters_);
    uint64_t fired = 0;
    for (const PassRecord& pass : std::views::values(record.passes)) fired += 1 + pass.rules.size();
    record.targets[kGateTarget].AddSample(record.seconds, fired);
    progress_.findings = report_.others.size();
    for (const GateVerdict& verdict : report_.verdicts) progress_.findings += verdict.findings.size();
    if (options_.observer) options_.observer(progress_);
  }

  const std::vector<Candidate>& candidates_;
  const GateOptions& options_;
  const bool ours_;
  std::map<std::string, Result<std::vector<Job>>> loaded_;
  // For each candidate, the conclusive inputs that it changed.
  std::vector<std::vector<Input>> changed_;
  bool hung_ = false;
  GateReport report_;
  GateProgress progress_;
  // Workers count the passes and rules that fire.
  validate::Shared<Counters> counters_;
  double start_ = validate::Now();
};

}  // namespace

Candidate PassCandidate(const std::string& step) {
  return {step.substr(0, step.find(':')), {{std::string(validate::subject::kGate), {step}}}};
}

bool GateVerdict::accepted() const {
  return findings.empty() && 2 * compared >= inputs && changed >= (ours ? kMinChangedInputs : 1);
}

std::string GateVerdict::Describe() const {
  if (!findings.empty()) return fmt::format("{}: {}", KindName(findings[0].finding.kind), findings[0].finding.message);
  std::string shares = fmt::format("of {} inputs, {} were compared and {} refused", inputs, compared, refused);
  if (2 * compared < inputs || inputs == 0) return shares + ", and under half proves nothing";
  if (!ours) return shares;
  const std::string counts = fmt::format("it changed {} conclusive inputs of {} tried", changed, inputs);
  return accepted() ? counts : fmt::format("{}, and under {} proves nothing", counts, kMinChangedInputs);
}

std::string Describe(const GateFinding& found) {
  const validate::Finding& finding = found.finding;
  return fmt::format("input: {}\nsignature: {}\n{}{}\n", found.input, finding.signature(), Describe(finding.evidence),
                     finding.message);
}

GateReport RunGate(const std::vector<Candidate>& candidates, const GateOptions& options) {
  return Gate(candidates, options).Run();
}

}  // namespace shrike::fuzz

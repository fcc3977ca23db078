#include "validate/pipeline/pipeline.h"

#include <utility>

#include "validate/judge/job_state.h"
#include "validate/subjects/shrike/compile.h"

namespace shrike::validate {

Pipeline::Pipeline(const Job& job, const CheckOptions& options, std::optional<std::span<const StateKind>> kinds)
    : job_(job), options_(options) {
  Attempt([&] {
    Subjects& subjects = *options.subjects;
    const bool ours = subjects.AreOurs(job.subjects);
    const std::vector<StateKind> moved = KindsMovedBy(job);
    Rules rules = {ours ? oracle::Precision::kOurs : oracle::Precision::kVulkan};
    rules.keeps_infinities = job.keeps_infinities || subjects.settings().keeps_infinities;
    rules.robust = subjects.settings().robust;
    if (ours && rules.robust) Unsupported("--robust is for other compilers: ours checks no bounds");
    for (const SubjectUse& use : job.subjects) {
      const Subject& subject = subjects.Find(use.name);
      if (ours) subject.spell_out(use.options);
      if (subject.start == nullptr) continue;
      Executor& executor = subjects.ExecutorFor(use, subjects.TimeoutFor(job));
      rules.subgroup_size = executor.subgroup_size();
      rules.device = executor.Traits();
    }
    blame_->Enter(step::kOracle);
    if (!ours) input_ = module_ = AsSpirv(job.program);
    judge_ = std::make_shared<Judge>(rules, job.seed, *blame_);
    if (ours) {
      judge_->RunFirst(job.program, job.cases, options.FuelFor(job), kinds.value_or(moved));
    } else {
      judge_->RunFirst(*input_, job.cases, options.FuelFor(job));
    }
    report_ = judge_->Summary();
    if (!ours) return;
    blame_->EnterSubject(OriginOf(job.program));
    Compiling([&] { ir_.emplace(job.program, *judge_, *blame_, ShaderChecks{options.fast, options.serialize}); });
  });
  // Whoever replays a finding of the first run needs the same rules.
  if (!report_.finding) return;
  uses_ = job.subjects;
  report_.reproducer = WriteCaseFile(Replay());
}

// The SPIR-V writer stands in for gfx10. Returns false if the subject can run.
bool Pipeline::StandsAside(const SubjectUse& use, bool& changed) {
  const Subject& subject = options_.subjects->Find(use.name);
  const std::string_view missing = ir_ && subject.lacks != nullptr ? subject.lacks(ir_->shader()) : "";
  const SubjectUse writer = {std::string(subject::kSpirvWriter)};
  if (missing.empty() || (use == writer && std::ranges::count(job_.subjects, writer) != 0)) return false;
  report_.ended = fmt::format("checked as far as {}: {} has no {}", use == writer ? "the IR" : "written SPIR-V",
                              use == writer ? "the SPIR-V writer" : subject.name, missing);
  changed = use != writer && Run(writer);
  return true;
}

bool Pipeline::Run(const SubjectUse& use) {
  bool changed = true;
  Attempt([&] {
    if (StandsAside(use, changed)) return;
    const Subject& subject = options_.subjects->Find(use.name);
    uses_.push_back(use);
    blame_->EnterSubject(subject.name);
    if (subject.ours()) {
      Compiling([&] { changed = RunOurs(subject, use); });
    } else if (subject.transform != nullptr) {
      RunTransformer(subject);
    } else {
      RunExecutor(subject, use);
    }
  });
  return changed && !stopped();
}

void Pipeline::Finish() {
  if (!ir_) return;
  Attempt([&] {
    ir_->RunIfChanged();
    if (!options_.fast) {
      CheckTextRoundTrip(ir_->shader(), *blame_);
      CompareWithUnchecked();
    }
    if (job_.original && std::holds_alternative<SpirvProgram>(job_.program)) CompareWithOriginal();
  });
}

void Pipeline::RunAll(const Pipeline* earlier) {
  earlier_ = earlier;
  for (const SubjectUse& use : job_.subjects) Run(use);
  Finish();
}

Job Pipeline::Replay() const {
  std::vector<Case> cases = judge_ ? judge_->Cases() : std::vector<Case>();
  if (cases.size() < job_.cases.size()) cases = job_.cases;
  return {.program = input_ ? *input_ : job_.program,
          .cases = std::move(cases),
          .subjects = uses_,
          .seed = job_.seed,
          .original = at_original_ ? job_.original : std::nullopt,
          .replacement = job_.replacement,
          .keeps_infinities = job_.keeps_infinities || options_.subjects->settings().keeps_infinities,
          .finding = report_.finding,
          .timeout = input_ ? std::optional(options_.subjects->TimeoutFor(job_)) : job_.timeout,
          .validation = job_.validation,
          .outside_pass = job_.outside_pass};
}

void Pipeline::Attempt(const std::function<void()>& work) {
  if (stopped()) return;
  Result<std::optional<Finding>> outcome = blame_->Try(work);
  if (!outcome) {
    report_ = ReportOf(outcome.error());
  } else if (*outcome) {
    (*outcome)->inconclusive |= report_.compared == 0;
    report_.Merge(ReportOf(**std::move(outcome)));
    report_.reproducer = WriteCaseFile(Replay());
    report_.outputs = outputs_;
  }
}

}  // namespace shrike::validate

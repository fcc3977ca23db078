// A program on its way through subjects, with the judge after each.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "validate/judge/judge.h"
#include "validate/pipeline/check.h"
#include "validate/pipeline/checked_shader.h"

namespace shrike::validate {

// Nothing here throws. The first finding or error goes into the report, and later calls do nothing. A copy goes its own
// way from there, which lets many subjects share a first run.
class Pipeline {
 public:
  // Runs the oracle, and for our own subjects the front end. The job's subjects only tell the rules here, and which
  // device state to make, unless `kinds` does. The job and the options must outlive the pipeline.
  Pipeline(const Job& job, const CheckOptions& options, std::optional<std::span<const StateKind>> kinds = {});

  // Returns whether the subject changed the program, or ran it.
  bool Run(const SubjectUse& use);
  // The checks on our compiler as a whole: that it does the same unchecked, and that a mutant matches its original.
  void Finish();
  // Runs all the job's subjects, and finishes. `earlier` may have run them on the same module, with other cases or
  // another specialization. What other compilers made of it then is used again.
  void RunAll(const Pipeline* earlier = nullptr);

  bool has_judge() const { return judge_ != nullptr; }
  const Judge& judge() const { return *judge_; }
  // The module that is judged, unless it is IR, and the last that another compiler made of it. Else null.
  const SpirvProgram* input() const { return input_ ? &*input_ : std::get_if<SpirvProgram>(&job_.program); }
  const SpirvProgram* output() const { return module_ ? &*module_ : nullptr; }
  const Report& report() const { return report_; }
  bool stopped() const { return report_.verdict > Verdict::kPass; }
  bool has_state() const { return judge_ && !judge_->state().empty(); }
  // A job that repeats what has run so far.
  Job Replay() const;

 private:
  void Attempt(const std::function<void()>& work);
  bool StandsAside(const SubjectUse& use, bool& changed);
  // own_subjects.cc
  void Compiling(const std::function<void()>& work);
  bool RunOurs(const Subject& subject, const SubjectUse& use);
  void Emit(const Subject& subject, const SubjectUse& use);
  void CompareWithUnchecked();
  void CompareWithOriginal();
  // other_subjects.cc
  void RunTransformer(const Subject& subject);
  void RunExecutor(const Subject& subject, const SubjectUse& use);
  SpirvProgram Transform(const Subject& subject, const SubjectUse& use, SubjectOutput& output);

  const Job& job_;
  const CheckOptions& options_;
  std::shared_ptr<Blame> blame_ = std::make_shared<Blame>();
  std::shared_ptr<Judge> judge_;
  Report report_;
  // The subjects so far. After a finding, the last has no step past the guilty one.
  SubjectUses uses_;
  // Whether the finding needs the job's original.
  bool at_original_ = false;

  // With our subjects: the IR, a hash of it after each pass, and what has been made of it.
  std::optional<CheckedShader> ir_;
  std::vector<uint64_t> hashes_;
  Emitted emitted_;

  // With others: the module that the first was given, the last that one gave, and what each has made.
  std::optional<SpirvProgram> input_;
  std::optional<SpirvProgram> module_;
  std::vector<SubjectOutput> outputs_;
  const Pipeline* earlier_ = nullptr;
};

}  // namespace shrike::validate

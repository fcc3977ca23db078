// The pipeline's checks on the parts of our own compiler.
#include <utility>

#include "compiler/ir/text.h"
#include "runtime/source/spirv.h"
#include "validate/finding/foreign_text.h"
#include "validate/judge/job_state.h"
#include "validate/machine/allocation.h"
#include "validate/machine/validator.h"
#include "validate/pipeline/pipeline.h"
#include "validate/subjects/shrike/compile.h"

namespace shrike::validate {
namespace {

// The hash after a pass that changed nothing.
constexpr uint64_t kUnchanged = 0;

// Runs `work`, and gives its finding these listings.
void WithListings(const Blame& blame, const std::function<void()>& work, const std::function<void(Finding&)>& list) {
  std::optional<Finding> finding = blame.Catch(work);
  if (!finding) return;
  list(*finding);
  throw Found{*std::move(finding)};
}

}  // namespace

// The program is valid, and the oracle has taken it. So a step that calls it invalid is at fault.
void Pipeline::Compiling(const std::function<void()>& work) {
  try {
    work();
  } catch (const InputError& refusal) {
    if (refusal.error.kind != Error::Kind::kInvalid) throw;
    blame_->Fail(FindingKind::kRefusal, EssenceOf(refusal.error.message),
                 "it refuses a valid program: " + refusal.error.message);
  } catch (const passes::NoFixedPoint& endless) {
    blame_->Enter(endless.pass());
    blame_->Fail(FindingKind::kBrokenContract, std::string(kNoFixedPoint), endless.what(), Print(ir_->shader()));
  }
}

bool Pipeline::RunOurs(const Subject& subject, const SubjectUse& use) {
  const passes::ApplyStep apply = [&](const passes::Step& step) {
    const Bytes before = subject.scrambles ? ir_->bytes() : Bytes();
    const SharedState state = ir_->judge().state();
    std::vector<std::string_view> rules;
    const bool changed = ir_->Apply(step, options_.fired ? &rules : nullptr);
    if (changed && subject.scrambles && !options_.fast) ir_->CheckOnScrambledCopy(step, before, state);
    if (changed && options_.fired) options_.fired(step.pass->name, rules);
    if (options_.fast) return changed;
    hashes_.push_back(changed ? HashBytes(ir_->bytes()) : kUnchanged);
    return changed;
  };
  const bool changed = subject.lower({job_, use.options, ir_->shader(), apply});
  if (subject.emit == nullptr) return changed;
  ir_->RunIfChanged();
  Emit(subject, use);
  return changed;
}

void Pipeline::Emit(const Subject& subject, const SubjectUse& use) {
  const ir::Shader& shader = ir_->shader();
  const auto after_stage = [&](std::string_view stage, backend::Program& machine) {
    if (options_.after_backend_stage) options_.after_backend_stage(stage, machine);
    const auto fail_on = [&](FindingKind kind, const std::optional<MachineError>& error) {
      if (!error) return;
      blame_->Fail({.kind = kind,
                    .cause = error->check,
                    .message = error->message,
                    .evidence = {.before = Print(shader), .after = ToText(machine)}});
    };
    fail_on(FindingKind::kInvalidIr, ValidateMachineIr(machine));
    if (stage == backend::kAllocateRegisters) fail_on(FindingKind::kWrongResult, CheckAllocation(machine));
  };
  Emitted made = {.isa = emitted_.isa};
  subject.emit(shader, use.options,
               {.before_step = std::bind_front(&Blame::Enter, blame_.get()), .after_stage = after_stage}, made);
  if (made.machine) {
    ir_->judge().RunKernel(made.isa, made.machine->kernel, shader);
    emitted_.isa = made.isa;
    emitted_.machine = std::move(made.machine);
  }
  if (!made.spirv) return;
  SpirvProgram& written = emitted_.spirv.emplace(*std::move(made.spirv));
  if (options_.after_writing) options_.after_writing(written);
  const auto judge = [&] {
    if (const Result<void> valid = ValidateSpirv(written.words); !valid) {
      if (valid.error().kind == Error::Kind::kUnsupported) Unwrap(valid);
      blame_->Fail(FindingKind::kInvalidIr, "spirv-val", valid.error().message);
    }
    ir_->judge().RunModule(written, subject.name);
    // State that moves into the shader changes its interface on purpose.
    if (const auto* given = std::get_if<SpirvProgram>(&job_.program); given != nullptr && KindsMovedBy(job_).empty())
      ir_->judge().CompareInterfaces(*given, written, kThroughOurIr, subject.name);
  };
  WithListings(*blame_, judge, [&](Finding& finding) {
    finding.evidence.before = Print(shader);
    finding.evidence.after = DisassembleSpirv(written.words);
  });
}

// The round trips renumbered the shader after every pass, which must have made no difference.
void Pipeline::CompareWithUnchecked() {
  std::span<const uint64_t> hashes = hashes_;
  const auto after_pass = [&](const passes::Step& step, bool changed, const ir::Shader& shader) {
    const uint64_t hash = changed ? HashBytes(options_.serialize(shader)) : kUnchanged;
    if (hashes.empty() || hashes.front() != hash) {
      CheckBinaryFormIsCanonical(shader, *blame_, options_.serialize);
      blame_->Enter(step.pass->name);
      FailAsUnstable(shader, *blame_);
    }
    hashes = hashes.subspan(1);
  };
  std::optional<Job> shortened;
  if (!report_.ended.empty()) shortened.emplace(job_).subjects = uses_;
  const Compiled unchecked = Unwrap(CompileUnchecked(
      shortened ? *shortened : job_, {std::bind_front(&Blame::Enter, blame_.get()), after_pass}, judge_->state()));
  if (unchecked.emitted.spirv != emitted_.spirv) FailAsUnstable(unchecked.shader, *blame_);
  blame_->Enter(IsaName(emitted_.isa));
  if (emitted_.machine && unchecked.emitted.machine->kernel != emitted_.machine->kernel)
    FailAsUnstable(unchecked.shader, *blame_);
}

// The compiler takes no part, so a finding is a fault of the reference interpreter or of a mutator.
void Pipeline::CompareWithOriginal() {
  const auto& mutant = std::get<SpirvProgram>(job_.program);
  at_original_ = true;
  blame_->EnterSubject("");
  Judge judge({}, job_.seed, *blame_);
  judge.RunFirst(*job_.original, judge_->Cases(), options_.FuelFor(job_));
  WithListings(
      *blame_, [&] { judge.RunModule(mutant, step::kOracle); },
      [&](Finding& finding) {
        finding.cause = kNotEquivalent;
        finding.message = "the module does not match its original: " + finding.message;
        finding.evidence.before = DisassembleSpirv(job_.original->words);
        finding.evidence.after = DisassembleSpirv(mutant.words);
      });
}

}  // namespace shrike::validate

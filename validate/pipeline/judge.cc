#include "validate/pipeline/judge.h"

#include <algorithm>
#include <functional>
#include <memory>
#include <utility>

#include "compiler/backend/backend.h"
#include "compiler/emulator/trap.h"
#include "compiler/ir/text.h"
#include "oracle/inputs/make_case.h"
#include "oracle/inputs/reflect.h"
#include "oracle/ir/reflect.h"
#include "oracle/ir/track.h"
#include "oracle/reference/reference.h"
#include "runtime/source/spirv.h"
#include "validate/pipeline/job_state.h"
#include "validate/pipeline/machine.h"
#include "validate/pipeline/uniform_claims.h"

namespace shrike::validate {
namespace {

// Consecutive seeds give the different mixes of tame, signed, random and edge values.
constexpr uint64_t kSeededSets = 4;

using FirstRunner = std::function<oracle::FirstRun(const Case&, const oracle::RunOptions&)>;

FirstRunner RunnerFor(const SpirvProgram& program) {
  auto loaded = std::make_shared<oracle::ReferenceProgram>(Unwrap(oracle::ReferenceProgram::Load(program)));
  return [loaded](const Case& launch, const oracle::RunOptions& options) { return loaded->Run(launch, options); };
}

FirstRunner RunnerFor(const ir::Shader& shader) {
  return [&shader](const Case& launch, const oracle::RunOptions& options) {
    return oracle::TrackIr(shader, launch, options);
  };
}

bool Hung(const std::optional<Fault>& fault) { return fault && fault->kind == Fault::Kind::kHang; }

Finding FindingOf(const Fault& fault) {
  return {.kind = Hung(fault) ? FindingKind::kHang : FindingKind::kWrongResult,
          .check = fault.check,
          .message = fault.message};
}

// For the faults of machine code that no input excuses.
std::optional<std::string_view> StageAtFault(Isa isa, const Fault& fault) {
  const auto is = [&](const emulator::Check& check) { return fault.check == check.name; };
  if (is(emulator::kMissingWait) || is(emulator::kStoreNotWaitedFor)) return backend::kInsertWaits;
  if (is(emulator::kInvalidKernel) || is(emulator::kRegisterOutOfRange) || is(emulator::kRanOffTheCode))
    return IsaName(isa);
  return std::nullopt;
}

}  // namespace

Result<oracle::Interface> InterfaceOf(const Program& program) {
  return std::visit([](const auto& form) -> Result<oracle::Interface> { return oracle::Reflect(form); }, program);
}

std::vector<Case> MakeSeededCases(const Job& job, uint64_t fuel) {
  Blame blame;
  Judge judge(job.seed, blame);
  judge.RunFirst(job.program, {}, fuel, KindsMovedBy(job.recipe));
  return judge.Cases();
}

bool Judge::Trial::hung() const { return Hung(first.fault); }

// Lowerings add loops of their own, so a run that must end gets ample fuel. One that may hang gets little.
uint64_t Judge::Trial::later_fuel() const {
  if (first.envelope.excuses_faults()) return 4 * first.fuel_used + 2000;
  return 1024 * first.fuel_used + 400 * std::clamp<uint64_t>(fuel, 1000, 10'000);
}

void Judge::RunFirst(const Program& program, std::span<const Case> cases, uint64_t fuel,
                     std::span<const StateKind> kinds) {
  if (!kinds.empty()) {
    if (cases.empty()) RunFirst(program, {}, fuel);
    blame_.Enter(stage::kOracle);
    std::vector<Case> with_state = cases.empty() ? Cases() : std::vector(cases.begin(), cases.end());
    if (!AddState(program, kinds, seed_, with_state) && cases.empty()) return;
    trials_.clear();
    return RunFirst(program, with_state, fuel);
  }
  blame_.Enter(stage::kOracle);
  const FirstRunner run = std::visit([](const auto& form) { return RunnerFor(form); }, program);
  const auto add = [&](Case launch) -> const oracle::FirstRun& {
    if (!trials_.empty() && launch.state != state()) Reject("the cases differ in their device state");
    std::optional<Case> with_state;
    if (!launch.state.empty()) with_state = std::exchange(launch, ApplyState(launch));
    oracle::FirstRun first = run(launch, {.fuel = fuel});
    return trials_.emplace_back(std::move(launch), std::move(first), std::move(with_state), fuel).first;
  };
  for (const Case& launch : cases) add(launch);
  if (!cases.empty()) return;

  const oracle::Interface interface = Unwrap(InterfaceOf(program));
  for (uint64_t set = 0; set < kSeededSets; ++set) {
    for (const oracle::InputStyle style : oracle::kInputStyles) {
      const oracle::Envelope& envelope = add(Unwrap(MakeCase(interface, seed_ * kSeededSets + set, style))).envelope;
      if (envelope.compared() > 0 || style == oracle::kInputStyles.back()) break;
      trials_.pop_back();
    }
  }
}

std::optional<Finding> Judge::Compare(const Trial& trial, const oracle::IrRun* baseline,
                                      const std::optional<Fault>& fault, const Contents& contents) {
  const oracle::Envelope& envelope = trial.first.envelope;
  const bool has_baseline = baseline != nullptr && envelope.deterministic() && !baseline->fault;
  if (fault) {
    const bool excused = envelope.excuses_faults() && (!has_baseline || !baseline->cause.empty() || Hung(fault));
    return excused ? std::nullopt : std::optional(FindingOf(*fault));
  }
  if (const std::optional<oracle::Mismatch> mismatch = envelope.Check(trial.launch, contents)) {
    return Finding{.kind = FindingKind::kWrongResult, .check = "envelope", .message = mismatch->Describe()};
  }
  if (const auto mismatch = has_baseline ? CompareExactly(trial.launch, *baseline, contents) : std::nullopt) {
    return Finding{.kind = FindingKind::kWrongResult,
                   .check = "exactness",
                   .message = mismatch->Describe() + ", which the step before gave"};
  }
  return std::nullopt;
}

oracle::IrRun Judge::Interpret(const ir::Shader& shader, const Trial& trial, bool portable) {
  blame_.Enter(stage::kOracle);
  // A portable run is of what a back end takes, which may rely on the claims.
  const std::vector<ir::InstrId> uniform = portable ? UniformClaims(shader) : std::vector<ir::InstrId>{};
  oracle::IrRun run = oracle::RunIr(shader, trial.launch, {trial.later_fuel(), seed_ + 1, portable, uniform});
  if (run.too_large) Unsupported("{}", run.fault->message);
  if (run.divergent) FailAsDivergent(shader, run.divergent, blame_);
  return run;
}

Judge::Runs Judge::RunIr(const ir::Shader& shader, std::string_view producer, const Runs* baseline) {
  Runs runs(trials_.size());
  for (size_t i = 0; i < trials_.size(); ++i) {
    if (trials_[i].hung()) continue;
    runs[i] = Interpret(shader, trials_[i], /*portable=*/false);
    blame_.Enter(producer);
    if (const auto wrong =
            Compare(trials_[i], baseline != nullptr ? &(*baseline)[i] : nullptr, runs[i].fault, runs[i].contents)) {
      blame_.Fail(wrong->kind, wrong->check, wrong->message, Print(shader));
    }
  }
  return runs;
}

std::optional<Finding> Judge::Compare(const Trial& trial, const oracle::IrRun* baseline, emulator::EmulatorRun run) {
  if (std::optional<Finding> wrong = Compare(trial, baseline, run.fault, run.contents)) return wrong;
  if (run.fault || std::ranges::all_of(run.poison, &Bytes::empty)) return std::nullopt;
  // Poison may be any bits, so the result must be right with the opposite ones too.
  for (size_t memory = 0; memory < run.poison.size(); ++memory) {
    std::ranges::transform(run.poison[memory], run.contents[memory], run.contents[memory].begin(), std::bit_xor());
  }
  const std::optional<oracle::Mismatch> mismatch = trial.first.envelope.Check(trial.launch, run.contents);
  if (!mismatch) return std::nullopt;
  return Finding{.kind = FindingKind::kWrongResult,
                 .check = "poisoned output",
                 .message = mismatch->place + " depends on a register lane that was never written"};
}

void Judge::RunKernel(Isa isa, const abi::Kernel& kernel, const ir::Shader& source, bool to_the_bit) {
  blame_.Enter(stage::kEmulator);
  const KernelRunner machine = LoadKernel(isa, kernel);
  for (const Trial& trial : trials_) {
    if (trial.hung()) continue;
    if (trial.launch.subgroup_size != abi::kWaveSize)
      Unsupported("{} runs subgroups of {} lanes only", IsaName(isa), abi::kWaveSize);
    const std::optional<oracle::IrRun> baseline =
        to_the_bit ? std::optional(Interpret(source, trial, /*portable=*/true)) : std::nullopt;
    blame_.Enter(stage::kEmulator);
    emulator::EmulatorRun run = machine(trial.launch, {.fuel = trial.later_fuel(), .garbage_seed = seed_ + 1});
    const std::optional<std::string_view> guilty = run.fault ? StageAtFault(isa, *run.fault) : std::nullopt;
    const std::optional<Finding> wrong =
        guilty ? FindingOf(*run.fault) : Compare(trial, baseline ? &*baseline : nullptr, std::move(run));
    if (!wrong) continue;
    blame_.Enter(guilty.value_or(IsaName(isa)));
    blame_.Fail(wrong->kind, wrong->check, wrong->message, Print(source) + DisassembleKernel(isa, kernel).value_or(""));
  }
}

// Undefined results take garbage, and so leave the envelope. Undefined behaviour shows as a cause of lost work.
void Judge::RunSpirv(const SpirvProgram& written, const ir::Shader& source) {
  const auto fail = [&](const Finding& wrong) {
    blame_.Enter(stage::kSpirvWriter);
    blame_.Fail(wrong.kind, wrong.check, wrong.message, Print(source) + DisassembleSpirv(written.words));
  };
  blame_.Enter(stage::kOracle);
  if (const Result<void> valid = ValidateSpirv(written.words); !valid) {
    if (valid.error().kind == Error::Kind::kUnsupported) Unwrap(valid);
    fail({.kind = FindingKind::kInvalidIr, .check = "spirv-val", .message = valid.error().message});
  }
  const FirstRunner run = RunnerFor(written);
  for (const Trial& trial : trials_) {
    if (trial.hung()) continue;
    const oracle::FirstRun later = run(trial.launch, {.fuel = trial.later_fuel(), .garbage_seed = seed_ + 1});
    if (const std::optional<Finding> wrong = Compare(trial, nullptr, later.fault, later.nominal)) fail(*wrong);
    if (!trial.first.envelope.excuses_faults() && !later.envelope.deterministic()) {
      fail({.kind = FindingKind::kWrongResult,
            .check = std::string(later.envelope.cause()),
            .message = fmt::format("only the written module has undefined behaviour: {}", later.envelope.cause())});
    }
  }
}

Report Judge::Summary() const {
  Report report;
  std::string_view cause;
  for (const Trial& trial : trials_) {
    report.compared += trial.first.envelope.compared();
    report.unknown += trial.first.envelope.unknown();
    if (trial.first.envelope.excuses_faults()) cause = trial.first.envelope.cause();
  }
  if (report.compared > 0) {
    report.verdict = Verdict::kPass;
  } else if (cause.empty()) {
    report.message =
        report.unknown == 0 ? "it writes nothing" : "all that it writes is undefined or too imprecise to compare";
  } else {
    report.message = fmt::format("no word could be compared: {}", cause);
  }
  return report;
}

std::vector<Case> Judge::Cases() const {
  std::vector<Case> cases(trials_.size());
  std::ranges::transform(trials_, cases.begin(), &Trial::given);
  return cases;
}

}  // namespace shrike::validate

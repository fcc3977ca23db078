#include "tests/compiler/backend/differential.h"

#include <stdexcept>
#include <utility>

#include "compiler/emulator/emulator.h"
#include "oracle/inputs/make_case.h"
#include "oracle/ir/reflect.h"
#include "oracle/ir/run.h"
#include "oracle/ir/track.h"
#include "tests/support/ir_text.h"
#include "validate/machine/allocation.h"
#include "validate/machine/validator.h"

namespace shrike::backend {
namespace {

using ::testing::AssertionFailure;
using ::testing::AssertionResult;

void RequireValid(const ir::Shader& shader, std::string_view when) {
  const AssertionResult valid = testing::IsValid(shader);
  if (!valid) throw std::logic_error(fmt::format("invalid IR {}:\n{}", when, valid.message()));
}

// To the bit where the IR has one result, and within the envelope elsewhere.
AssertionResult Compare(const ir::Shader& shader, const Case& launch, const emulator::EmulatorRun& machine) {
  const oracle::IrRun exact = oracle::RunIr(shader, launch, {.portable = true});
  if (exact.fault) return AssertionFailure() << "the IR faults: " << exact.fault->message;
  if (machine.fault) return AssertionFailure() << machine.fault->check << ": " << machine.fault->message;
  if (const auto mismatch = CompareExactly(launch, exact, machine.contents)) {
    return AssertionFailure() << mismatch->Describe();
  }
  for (MemoryId memory = 0; memory < launch.contents.size(); ++memory) {
    for (uint32_t offset = 0; offset < machine.poison[memory].size(); ++offset) {
      if (machine.IsPoisoned(memory, offset) && exact.undefined[memory][offset] == 0) {
        return AssertionFailure() << "poison in " << launch.DescribePlace(memory, offset);
      }
    }
  }
  const oracle::Envelope envelope = oracle::TrackIr(shader, launch).envelope;
  if (envelope.excuses_faults()) return AssertionFailure() << "the run is inconclusive: " << envelope.cause();
  if (envelope.compared() + envelope.unknown() == 0) return AssertionFailure() << "nothing was written";
  if (const auto mismatch = envelope.Check(launch, machine.contents)) return AssertionFailure() << mismatch->Describe();
  return ::testing::AssertionSuccess();
}

}  // namespace

ir::Shader Lowered(ir::Shader shader, std::string_view steps) {
  RequireValid(shader, "at the start");
  analysis::Analyses analyses(shader);
  passes::RewriteLog log;
  const passes::ApplyStep apply = [&](const passes::Step& step) {
    const bool changed = RunStep(step, shader, analyses, log);
    if (changed) RequireValid(shader, fmt::format("after {}", step.pass->name));
    return changed;
  };
  if (!steps.empty()) passes::ApplySteps(steps, shader, apply);
  Lower(shader, apply);
  return shader;
}

Case WithBuffer(Bytes contents) {
  Case launch;
  const auto size = static_cast<uint32_t>(contents.size());
  launch.descriptors = {{.memory = launch.AddMemory(std::move(contents)), .size = size}};
  return launch;
}

Case SeededCase(const ir::Shader& shader, uint64_t seed) {
  return oracle::MakeCase(oracle::Reflect(shader), seed, oracle::InputStyle::kSmall).value();
}

AssertionResult RunsLikeIr(const ir::Shader& shader, const Case& launch, const Trial& trial) {
  const auto after_stage = [&](std::string_view stage, Program& program) {
    if (trial.tamper) trial.tamper(stage, program);
    std::optional<validate::MachineError> error = validate::ValidateMachineIr(program);
    if (!error && stage == kAllocateRegisters) error = validate::CheckAllocation(program);
    if (error) Reject("after {}: {}\n{}", stage, error->message, ToText(program));
  };
  const Result<Output> output = Compile(Lowered(shader, trial.steps), trial.options, after_stage);
  if (!output) return AssertionFailure() << output.error().message;
  if (trial.stats != nullptr) *trial.stats = output->stats;
  return Compare(shader, launch, emulator::Run(output->kernel, launch));
}

}  // namespace shrike::backend

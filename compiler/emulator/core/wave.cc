#include "compiler/emulator/core/wave.h"

#include "compiler/emulator/core/trap.h"
#include "compiler/isa/disassembler.h"

namespace shrike::emulator {
namespace {

void ResetScratch(Wave& wave) {
  const Executable& executable = wave.machine.program.executable;
  wave.scratch.FillWithGarbage(size_t{executable.scratch_bytes} * kLanes, wave.machine.garbage);
  if (executable.spill_bytes == 0) return;
  for (size_t lane = 0; lane < kLanes; ++lane) {
    wave.scratch.SetPoisoned((lane + 1) * executable.scratch_bytes - executable.spill_bytes, executable.spill_bytes,
                             true);
  }
}

void Execute(const Program& program, const Step& step, Wave& wave) {
  if (wave.waits.any_load_outstanding())
    wave.waits.CheckRegisters(program.Reads(step), program.Writes(step), step.queue);
  step.execute(step, wave);
  if (step.queue == Queue::kNone) return;
  const bool shared = step.info->Has(isa::kStore | isa::kAtomic) && step.info->encoding != isa::Encoding::kScratch;
  wave.waits.Issue(step.queue, program.Writes(step), shared);
}

// Decodes the instruction again, to show it without its implicit sources.
std::string DescribeStep(const Program& program, uint32_t index) {
  const isa::DecodedInstruction& step = program.decoded[index];
  const ByteSpan bytes = ByteSpan(program.executable.code).subspan(step.offset, step.size);
  return fmt::format("at {:#x}, `{}`", step.offset, isa::ToText(isa::Decode(bytes)->front().instruction));
}

}  // namespace

void Wave::Reset(uint32_t number_in_group, LaneMask lanes) {
  const Executable& executable = machine.program.executable;
  number = number_in_group;
  state = State::kRunning;
  next_step = 0;
  mode = executable.float_mode;
  waits.CompleteAll();
  sgprs.Reset(lanes);
  vgprs.Reset(executable.vgprs);
  ResetScratch(*this);
}

void Wave::Run() {
  const Program& program = machine.program;
  const std::span<const Step> steps = program.steps;
  state = State::kRunning;
  while (state == State::kRunning) {
    const uint32_t current = next_step++;
    if (current >= steps.size()) Trap(kRanOffTheCode, "the code ends without s_endpgm");
    try {
      Execute(program, steps[current], *this);
    } catch (Trapped& trapped) {
      trapped.message = fmt::format("{}, in the wave of invocation {}: {}", DescribeStep(program, current),
                                    machine.first_invocation + number * kLanes, trapped.message);
      throw;
    }
  }
}

}  // namespace shrike::emulator

#include "compiler/emulator/wave.h"

#include <algorithm>

#include "compiler/emulator/trap.h"
#include "compiler/isa/disassembler.h"

namespace shrike::emulator {
namespace {

void SetWindow(Wave& wave, uint32_t reg, abi::Window window) { wave.sgprs.Write(reg, {abi::WindowAddress(window)}, 2); }

// `of` takes the invocation's number in its group.
template <typename Function>
void SetVgpr(Wave& wave, uint32_t reg, Function of) {
  if (reg >= wave.machine.program.kernel.vgprs) return;
  Lanes values;
  for (uint32_t lane = 0; lane < kLanes; ++lane) values[lane] = of(wave.number * kLanes + lane);
  wave.vgprs.Write(reg, wave.exec(), values);
}

void SetComputeRegisters(Wave& wave) {
  const Machine& machine = wave.machine;
  uint32_t stride = 1;
  for (uint32_t axis = 0; axis < 3; ++axis) {
    wave.sgprs.Write(abi::sgpr::kWorkgroupId + axis, {machine.memory.group().workgroup_id[axis]});
    wave.sgprs.Write(abi::sgpr::kWorkgroupCount + axis, {machine.launch.workgroups[axis]});
    const uint32_t extent = machine.program.kernel.workgroup_size[axis];
    SetVgpr(wave, abi::vgpr::kLocalId + axis,
            [&](uint32_t index) { return extent == 1 ? 0 : index / stride % extent; });
    stride *= extent;
  }
  wave.sgprs.Write(abi::sgpr::kSubgroupId, {wave.number});
  SetVgpr(wave, abi::vgpr::kLocalIndex, [](uint32_t index) { return index; });
}

void SetGraphicsRegisters(Wave& wave) {
  const Case& launch = wave.machine.launch;
  const Group& group = wave.machine.memory.group();
  SetWindow(wave, abi::sgpr::kInputs, abi::Window::kInputs);
  SetWindow(wave, abi::sgpr::kOutputs, abi::Window::kOutputs);
  SetVgpr(wave, abi::vgpr::kRecordOffset, [](uint32_t index) { return index * abi::kRecordStride; });
  if (launch.stage == Stage::kVertex || launch.stage == Stage::kFragment) return;
  SetVgpr(wave, abi::vgpr::kVertexOffset, [&](uint32_t index) {
    const uint64_t primitive = (group.first_invocation + index) / launch.invocations_per_primitive;
    return (primitive - group.first_primitive) * launch.vertices_per_primitive * abi::kRecordStride;
  });
}

void ResetScratch(Wave& wave) {
  const abi::Kernel& kernel = wave.machine.program.kernel;
  wave.scratch.FillWithGarbage(size_t{kernel.scratch_bytes} * kLanes, wave.machine.garbage);
  if (kernel.spill_bytes == 0) return;
  for (size_t lane = 0; lane < kLanes; ++lane) {
    wave.scratch.SetPoisoned((lane + 1) * kernel.scratch_bytes - kernel.spill_bytes, kernel.spill_bytes, true);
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
  const ByteSpan bytes = ByteSpan(program.kernel.code).subspan(step.offset, step.size);
  return fmt::format("at {:#x}, `{}`", step.offset, isa::ToText(isa::Decode(bytes)->front().instruction));
}

}  // namespace

void Wave::Start(uint32_t number_in_group) {
  const abi::Kernel& kernel = machine.program.kernel;
  number = number_in_group;
  state = State::kRunning;
  next_step = 0;
  mode = kernel.float_mode;
  waits.CompleteAll();
  sgprs.Reset(LowBits(std::min(kLanes, machine.memory.group().size - number * kLanes)));
  vgprs.Reset(kernel.vgprs);
  ResetScratch(*this);
  SetWindow(*this, abi::sgpr::kDescriptors, abi::Window::kDescriptors);
  SetWindow(*this, abi::sgpr::kPushConstants, abi::Window::kPushConstants);
  if (kernel.stage == Stage::kCompute) {
    SetComputeRegisters(*this);
  } else {
    SetGraphicsRegisters(*this);
  }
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
      trapped.fault.message =
          fmt::format("{}, in the wave of invocation {}: {}", DescribeStep(program, current),
                      machine.memory.group().first_invocation + number * kLanes, trapped.fault.message);
      throw;
    }
  }
}

}  // namespace shrike::emulator

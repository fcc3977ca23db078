// Checks a kernel, splits a launch into groups, and runs each group's waves in turn from barrier to barrier.
#include "compiler/emulator/vec4/emulator.h"

#include <algorithm>
#include <utility>

#include "compiler/emulator/trap.h"
#include "compiler/emulator/vec4/wave.h"
#include "compiler/isa/vec4/encoding.h"

namespace shrike::vec4 {
namespace {

using emulator::kInvalidKernel;
using emulator::Trap;
using emulator::Trapped;

void CheckLimits(const abi::Kernel& kernel) {
  if (kernel.stage != Stage::kVertex && kernel.stage != Stage::kFragment && kernel.stage != Stage::kCompute)
    Trap(kInvalidKernel, "the machine has no {} stage", StageName(kernel.stage));
  const auto [width, height, depth] = kernel.workgroup_size;
  if (std::ranges::max(kernel.workgroup_size) > abi::kMaxWorkgroupSize ||
      width * height * depth - 1 >= abi::kMaxWorkgroupSize || kernel.vgprs > kMaxRegisters ||
      kernel.lds_bytes > abi::kMaxLdsBytes || kernel.scratch_bytes > abi::kMaxScratchBytes) {
    Trap(kInvalidKernel, "the launch descriptor passes a limit");
  }
}

void CheckRegisters(const Instruction& instruction, uint32_t declared) {
  const auto check = [&](uint64_t first, bool indexed) {
    if (first + (indexed ? std::max(instruction.immediate, 1U) : 1) > declared)
      Trap(emulator::kRegisterOutOfRange, "`{}` in a kernel of {} registers", ToText(instruction), declared);
  };
  if (instruction.info().writes_register()) check(instruction.dst.index, instruction.opcode == Opcode::kPut);
  for (size_t i = 0; i < instruction.info().sources.size(); ++i) {
    const Source& source = instruction.srcs[i];
    if (source.file == File::kRegister) check(source.index, instruction.opcode == Opcode::kGet && i == 1);
  }
}

void CheckNesting(std::span<const Instruction> code) {
  using enum Opcode;
  std::vector<Opcode> open;
  for (const Instruction& instruction : code) {
    const Opcode opcode = instruction.opcode;
    const auto inside = [&](Opcode construct) { return !open.empty() && open.back() == construct; };
    if ((opcode == kElse && !inside(kIf)) || (opcode == kEndIf && !inside(kIf) && !inside(kElse)) ||
        (opcode == kEndLoop && !inside(kLoop)) ||
        ((opcode == kBreak || opcode == kContinue) && std::ranges::find(open, kLoop) == open.end())) {
      Trap(kInvalidKernel, "instruction {}, `{}`, is out of place", &instruction - code.data(), ToText(instruction));
    }
    if (opcode == kElse || opcode == kEndIf || opcode == kEndLoop) open.pop_back();
    if (opcode == kIf || opcode == kElse || opcode == kLoop) open.push_back(opcode);
  }
  if (!open.empty()) Trap(kInvalidKernel, "the code ends inside an if or a loop");
}

// A wave that ends is dropped at once, so code without barriers has one at a time.
void RunGroup(Machine& machine, const Group& group) {
  machine.shared = Garbage(machine.kernel.lds_bytes, machine.garbage);
  const uint32_t count = (group.size + kLanes - 1) / kLanes;
  std::vector<Wave> waves;
  for (uint32_t number = 0; number < count; ++number) {
    if (!RunToBarrier(waves.emplace_back(machine, group, number))) waves.pop_back();
  }
  size_t waiting = waves.size();
  while (waiting == count) waiting = std::ranges::count_if(waves, RunToBarrier);
  if (waiting != 0)
    Trap(emulator::kBarrierCannotComplete, "{} of {} waves wait, and the others have ended", waiting, count);
}

void RunLaunch(Machine& machine) {
  const Case& launch = machine.launch;
  if (launch.stage != machine.kernel.stage || launch.subgroup_size != kLanes)
    Trap(kInvalidKernel, "the case is for the {} stage, in subgroups of {}", StageName(launch.stage),
         launch.subgroup_size);
  if (launch.stage != Stage::kCompute) {
    for (uint64_t first = 0; first < launch.invocations; first += kLanes)
      RunGroup(machine, {first, static_cast<uint32_t>(std::min<uint64_t>(kLanes, launch.invocations - first))});
    return;
  }
  const auto [width, height, depth] = machine.kernel.workgroup_size;
  Group group = {.size = width * height * depth};
  auto& [x, y, z] = group.id;
  for (z = 0; z < launch.workgroups[2]; ++z) {
    for (y = 0; y < launch.workgroups[1]; ++y) {
      for (x = 0; x < launch.workgroups[0]; ++x, group.first_invocation += group.size) RunGroup(machine, group);
    }
  }
}

}  // namespace

Emulator::Emulator(abi::Kernel kernel) : kernel_(std::move(kernel)) {
  try {
    CheckLimits(kernel_);
    Result<std::vector<Instruction>> decoded = Decode(kernel_.code);
    if (!decoded) Trap(kInvalidKernel, "{}", decoded.error().message);
    code_ = *std::move(decoded);
    for (const Instruction& instruction : code_) CheckRegisters(instruction, kernel_.vgprs);
    CheckNesting(code_);
  } catch (Trapped& trapped) {
    invalid_ = FaultOf(std::move(trapped));
  }
}

emulator::EmulatorRun Emulator::Run(const Case& launch, const emulator::EmulatorOptions& options) const {
  Machine machine = {.kernel = kernel_,
                     .code = code_,
                     .launch = launch,
                     .contents = launch.contents,
                     .constant_data = kernel_.constant_data,
                     .garbage = Random(options.garbage_seed),
                     .fuel = options.fuel};
  std::optional<Fault> fault = invalid_;
  try {
    if (!fault) RunLaunch(machine);
  } catch (Trapped& trapped) {
    fault = FaultOf(std::move(trapped));
  }
  return {.contents = std::move(machine.contents),
          .poison = Contents(launch.contents.size()),
          .fault = std::move(fault),
          .fuel_used = options.fuel - machine.fuel};
}

}  // namespace shrike::vec4

// The launcher for our own ABI: it splits a case into groups, and has the core run each.
#include "compiler/emulator/emulator.h"

#include <algorithm>
#include <utility>

#include "compiler/emulator/address_space.h"
#include "compiler/emulator/core/machine.h"
#include "compiler/emulator/launch_registers.h"
#include "compiler/emulator/messages.h"
#include "compiler/emulator/trap.h"

namespace shrike::emulator {
namespace {

static_assert(abi::kWaveSize == kLanes);

// Takes the code out of the kernel.
Executable TakeExecutable(abi::Kernel& kernel) {
  CheckRange("the size of scratch", kernel.scratch_bytes, 0, abi::kMaxScratchBytes);
  CheckRange("the size of the spill area", kernel.spill_bytes, 0, kernel.scratch_bytes);
  uint64_t invocations = 1;
  for (const uint32_t extent : kernel.workgroup_size) {
    invocations *= extent;
    CheckRange("the workgroup size", invocations, 1, abi::kMaxWorkgroupSize);
  }
  const abi::FloatMode& mode = kernel.float_mode;
  return {.code = std::move(kernel.code),
          .address = abi::WindowAddress(abi::Window::kCode),
          .vgprs = kernel.vgprs,
          .sgprs = kernel.sgprs,
          .lds_bytes = kernel.lds_bytes,
          .scratch_bytes = kernel.scratch_bytes,
          // Both sides have the hardware's numbers.
          .float_mode = {static_cast<Rounding>(mode.round32), static_cast<Rounding>(mode.round16_64),
                         static_cast<Denormals>(mode.denormals32), static_cast<Denormals>(mode.denormals16_64)}};
}

class CaseLauncher final : public Launcher {
 public:
  CaseLauncher(const abi::Kernel& kernel, const Program& program, const Case& launch, const EmulatorOptions& options)
      : kernel_(kernel),
        launch_(launch),
        memory_(kernel, launch),
        machine_(program, memory_, *this, options.fuel, options.garbage_seed) {}

  EmulatorRun Run() {
    const uint64_t fuel = machine_.fuel;
    EmulatorRun run;
    try {
      RunLaunch();
    } catch (Trapped& trapped) {
      run.fault = FaultOf(std::move(trapped));
    }
    memory_.Finish(run.contents, run.poison);
    run.fuel_used = fuel - machine_.fuel;
    return run;
  }

 private:
  void SetUp(Wave& wave) override {
    SetLaunchRegisters(wave, kernel_, launch_, memory_.group());
    wave.flat_scratch = {memory_.NewScratch(wave)};
  }
  void Receive(Wave& wave, int32_t message) override { ReceiveMessage(wave, message, launch_, memory_); }

  void RunLaunch() {
    if (launch_.stage != kernel_.stage) Trap(kInvalidKernel, "the case is for the {} stage", StageName(launch_.stage));
    if (launch_.subgroup_size != kLanes) Trap(kInvalidKernel, "the case has subgroups of {}", launch_.subgroup_size);
    if (TraitsOf(launch_.stage).has_workgroups) {
      RunWorkgroups();
    } else {
      RunInvocations();
    }
  }

  void RunWorkgroups() {
    const auto [width, height, depth] = kernel_.workgroup_size;
    Group group = {.size = width * height * depth};
    auto& [x, y, z] = group.workgroup_id;
    for (z = 0; z < launch_.workgroups[2]; ++z) {
      for (y = 0; y < launch_.workgroups[1]; ++y) {
        for (x = 0; x < launch_.workgroups[0]; ++x) {
          RunGroup(group);
          group.first_invocation += group.size;
          ++group.first_primitive;
        }
      }
    }
  }

  void RunInvocations() {
    const uint32_t per_primitive = launch_.invocations_per_primitive;
    const uint32_t step = launch_.stage == Stage::kTessControl ? per_primitive : kLanes;
    if (per_primitive == 0 || step > abi::kMaxWorkgroupSize) {
      Trap(kInvalidKernel, "the case has {} invocations for each primitive", per_primitive);
    }
    for (uint64_t first = 0; first < launch_.invocations; first += step) {
      const uint32_t size = std::min<uint64_t>(step, launch_.invocations - first);
      const uint64_t first_primitive = first / per_primitive;
      const uint32_t primitives = (first + size - 1) / per_primitive - first_primitive + 1;
      RunGroup({first, size, first_primitive, primitives});
    }
  }

  void RunGroup(const Group& group) {
    memory_.set_group(group);
    machine_.RunGroup(group.first_invocation, group.size);
  }

  const abi::Kernel& kernel_;
  const Case& launch_;
  AddressSpace memory_;
  Machine machine_;
};

}  // namespace

struct Emulator::Loaded {
  Program program;
  // Without its code, which the program has.
  abi::Kernel kernel;
};

Emulator::Emulator(abi::Kernel kernel) {
  try {
    Program program = LoadProgram(TakeExecutable(kernel));
    loaded_ = std::make_shared<const Loaded>(std::move(program), std::move(kernel));
  } catch (Trapped& trapped) {
    invalid_ = FaultOf(std::move(trapped));
  }
}

EmulatorRun Emulator::Run(const Case& launch, const EmulatorOptions& options) const {
  if (invalid_) return {.contents = launch.contents, .poison = Contents(launch.contents.size()), .fault = invalid_};
  return CaseLauncher(loaded_->kernel, loaded_->program, launch, options).Run();
}

EmulatorRun Run(const abi::Kernel& kernel, const Case& launch, const EmulatorOptions& options) {
  return Emulator(kernel).Run(launch, options);
}

}  // namespace shrike::emulator

// Splits a launch into groups, and runs each group's waves in turn from barrier to barrier.
#include "compiler/emulator/emulator.h"

#include <algorithm>
#include <deque>
#include <utility>

#include "compiler/emulator/program.h"
#include "compiler/emulator/trap.h"
#include "compiler/emulator/wave.h"

namespace shrike::emulator {
namespace {

class Scheduler {
 public:
  explicit Scheduler(Machine& machine) : machine_(machine), launch_(machine.launch), kernel_(machine.program.kernel) {}

  void RunLaunch() {
    if (launch_.stage != kernel_.stage) Trap(kInvalidKernel, "the case is for the {} stage", StageName(launch_.stage));
    if (launch_.subgroup_size != kLanes) Trap(kInvalidKernel, "the case has subgroups of {}", launch_.subgroup_size);
    if (launch_.stage == Stage::kCompute) {
      RunWorkgroups();
    } else {
      RunInvocations();
    }
  }

 private:
  void RunWorkgroups() {
    const auto [width, height, depth] = kernel_.workgroup_size;
    Group group = {.size = width * height * depth};
    auto& [x, y, z] = group.workgroup_id;
    for (z = 0; z < launch_.workgroups[2]; ++z) {
      for (y = 0; y < launch_.workgroups[1]; ++y) {
        for (x = 0; x < launch_.workgroups[0]; ++x) {
          RunGroup(group);
          group.first_invocation += group.size;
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

  // A wave that ends leaves its state to the next, so code without barriers needs one Wave.
  void RunGroup(const Group& group) {
    machine_.memory.set_group(group);
    machine_.lds.FillWithGarbage(kernel_.lds_bytes, machine_.garbage);
    const uint32_t count = (group.size + kLanes - 1) / kLanes;
    uint32_t waiting = 0;
    for (uint32_t number = 0; number < count; ++number) {
      if (waiting == waves_.size()) waves_.emplace_back(machine_);
      waves_[waiting].Start(number);
      waiting += RunToBarrier(waves_[waiting]);
    }
    while (waiting == count) {
      waiting = 0;
      for (uint32_t number = 0; number < count; ++number) waiting += RunToBarrier(waves_[number]);
    }
    if (waiting != 0) Trap(kBarrierCannotComplete, "{} of {} waves wait, and the others have ended", waiting, count);
  }

  static bool RunToBarrier(Wave& wave) {
    wave.Run();
    return wave.state == Wave::State::kAtBarrier;
  }

  Machine& machine_;
  const Case& launch_;
  const abi::Kernel& kernel_;
  std::deque<Wave> waves_;
};

}  // namespace

Emulator::Emulator(abi::Kernel kernel) {
  try {
    program_ = std::make_shared<const Program>(LoadProgram(std::move(kernel)));
  } catch (Trapped& trapped) {
    invalid_ = std::move(trapped.fault);
  }
}

EmulatorRun Emulator::Run(const Case& launch, const EmulatorOptions& options) const {
  if (invalid_) return {.contents = launch.contents, .poison = Contents(launch.contents.size()), .fault = invalid_};
  Machine machine = {.program = *program_,
                     .launch = launch,
                     .memory = AddressSpace(program_->kernel, launch),
                     .garbage = Random(options.garbage_seed),
                     .fuel = options.fuel};
  EmulatorRun run;
  try {
    Scheduler(machine).RunLaunch();
  } catch (Trapped& trapped) {
    run.fault = std::move(trapped.fault);
  }
  machine.memory.Finish(run.contents, run.poison);
  run.fuel_used = options.fuel - machine.fuel;
  return run;
}

EmulatorRun Run(const abi::Kernel& kernel, const Case& launch, const EmulatorOptions& options) {
  return Emulator(kernel).Run(launch, options);
}

}  // namespace shrike::emulator

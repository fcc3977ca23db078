// The state of a running launch, and of one of its waves.
#pragma once

#include <cstdint>

#include "compiler/emulator/address_space.h"
#include "compiler/emulator/program.h"
#include "compiler/emulator/registers.h"
#include "compiler/emulator/storage.h"
#include "compiler/emulator/waits.h"
#include "runtime/base/random.h"

namespace shrike::emulator {

struct Machine {
  const Program& program;
  const Case& launch;
  AddressSpace memory;
  Storage lds;
  Random garbage;
  uint64_t fuel;
};

struct Wave {
  enum class State : uint8_t { kRunning, kAtBarrier, kEnded };

  explicit Wave(Machine& machine) : machine(machine) {}

  // Sets it up as the launch ABI says, as the wave with this number in the machine's group.
  void Start(uint32_t number_in_group);
  // Runs until it ends or reaches a barrier.
  void Run();

  LaneMask exec() const { return sgprs.exec(); }

  Machine& machine;
  uint32_t number = 0;
  State state = State::kEnded;
  // An index in Program::steps.
  uint32_t next_step = 0;
  abi::FloatMode mode;
  ScalarRegisters sgprs;
  VectorRegisters vgprs;
  Waits waits;
  // Lane after lane.
  Storage scratch;
};

}  // namespace shrike::emulator

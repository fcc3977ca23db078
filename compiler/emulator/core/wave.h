// One wave: its registers, its scratch memory and its place in the code.
#pragma once

#include <cstdint>

#include "compiler/emulator/core/float_mode.h"
#include "compiler/emulator/core/machine.h"
#include "compiler/emulator/core/registers.h"
#include "compiler/emulator/core/storage.h"
#include "compiler/emulator/core/waits.h"

namespace shrike::emulator {

struct Wave {
  enum class State : uint8_t { kRunning, kAtBarrier, kEnded };

  explicit Wave(Machine& machine) : machine(machine) {}

  // Puts it at the first instruction, with poison in every register but exec.
  void Reset(uint32_t number_in_group, LaneMask lanes);
  // Runs until it ends or reaches a barrier.
  void Run();

  LaneMask exec() const { return sgprs.exec(); }

  Machine& machine;
  uint32_t number = 0;
  State state = State::kEnded;
  // An index in Program::steps.
  uint32_t next_step = 0;
  FloatMode mode;
  ScalarRegisters sgprs;
  VectorRegisters vgprs;
  Waits waits;
  // Lane after lane.
  Storage scratch;
};

}  // namespace shrike::emulator

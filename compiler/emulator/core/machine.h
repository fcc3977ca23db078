// What the waves of one dispatch share, and the way in which a group of them runs.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "compiler/emulator/core/memory.h"
#include "compiler/emulator/core/program.h"
#include "compiler/emulator/core/storage.h"
#include "runtime/base/random.h"

namespace shrike::emulator {

// The hardware around the shader core, which starts waves and hears their messages.
class Launcher {
 public:
  virtual ~Launcher() = default;

  // Gives a new wave its first registers.
  virtual void SetUp(Wave& wave) = 0;
  // For s_sendmsg. Traps on a message that this launch does not have.
  virtual void Receive(Wave& wave, int32_t message) = 0;
};

class Machine {
 public:
  // The first three must outlive it.
  Machine(const Program& program, Memory& memory, Launcher& launcher, uint64_t fuel, uint64_t garbage_seed);
  ~Machine();

  // Runs the waves that share LDS and barriers to their ends. `size` invocations fill their lanes in order. A trap's
  // message numbers them from `first`.
  void RunGroup(uint64_t first, uint32_t size);

  const Program& program;
  Memory& memory;
  Launcher& launcher;
  // The backward branches that may still be taken.
  uint64_t fuel;
  // Fills LDS and scratch.
  Random garbage;
  // Of the running group.
  Storage lds;
  uint64_t first_invocation = 0;

 private:
  std::vector<std::unique_ptr<Wave>> waves_;
};

}  // namespace shrike::emulator

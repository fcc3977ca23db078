// The state of a running launch, and of one of its waves.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "compiler/emulator/vec4/alu.h"
#include "runtime/base/random.h"
#include "runtime/device/case.h"

namespace shrike::vec4 {

using LaneMask = uint32_t;
using Register = std::array<Lanes, kChannels>;

// Calls `visit` with each lane or channel of a mask, lowest first.
template <typename Visit>
void ForEach(uint32_t mask, Visit visit) {
  for (; mask != 0; mask &= mask - 1) visit(static_cast<uint32_t>(std::countr_zero(mask)));
}

Bytes Garbage(size_t size, Random& random);

struct Machine {
  const abi::Kernel& kernel;
  std::span<const Instruction> code;
  const Case& launch;
  Contents contents;
  Bytes constant_data;
  Bytes shared = {};
  Random garbage;
  uint64_t fuel;
};

// The waves that share memory and barriers: a workgroup, or one wave in the other stages.
struct Group {
  uint64_t first_invocation = 0;
  uint32_t size = 0;
  std::array<uint32_t, 3> id = {};
};

struct Wave {
  struct Loop {
    size_t top = 0;
    LaneMask broken = 0;
    LaneMask continued = 0;
  };

  Wave(Machine& owner, const Group& its_group, uint32_t number_in_group);

  uint64_t invocation(uint32_t lane) const { return group.first_invocation + number * kLanes + lane; }

  Machine& machine;
  const Group& group;
  uint32_t number;
  // How many lanes have an invocation.
  uint32_t width;
  size_t next = 0;
  LaneMask active;
  LaneMask helpers = 0;
  // For each open if, the lanes that wait for its other arm or its end.
  std::vector<LaneMask> waiting;
  std::vector<Loop> loops;
  std::vector<Register> registers;
  // Lane after lane.
  Bytes scratch;
};

// Returns false if the wave has ended instead.
bool RunToBarrier(Wave& wave);

// memory.cc
uint32_t LoadInput(Wave& wave, uint32_t lane, uint32_t offset);
// These two serve one channel of an instruction in one lane.
uint32_t AccessMemory(Wave& wave, const Instruction& instruction, const Operands& operands, uint32_t channel,
                      uint32_t lane);
uint32_t AskDevice(Wave& wave, Opcode opcode, const Operands& operands, uint32_t channel, uint32_t lane);

}  // namespace shrike::vec4

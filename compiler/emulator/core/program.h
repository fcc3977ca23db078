// Machine code decoded and checked, with all that can be worked out before it runs.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "compiler/emulator/core/float_mode.h"
#include "compiler/emulator/core/semantics.h"
#include "compiler/emulator/core/waits.h"
#include "compiler/isa/decoder.h"
#include "runtime/base/bytes.h"

namespace shrike::emulator {

// Code, and the resources that the hardware is told to give its waves.
struct Executable {
  // Execution starts at the first byte, which lies at `address`.
  Bytes code;
  uint64_t address = 0;
  // The code names no register at or above these counts, but for vcc, m0 and exec.
  uint32_t vgprs = 0;
  uint32_t sgprs = 0;
  uint32_t lds_bytes = 0;
  // For each lane. The last `spill_bytes` start as poison, and the rest as garbage.
  uint32_t scratch_bytes = 0;
  uint32_t spill_bytes = 0;
  FloatMode float_mode;
};

struct Step {
  Handler execute = nullptr;
  const Semantics* semantics = nullptr;
  const isa::OpcodeInfo* info = nullptr;
  // In Program::decoded.
  const isa::Instruction& instruction;
  std::array<isa::Type, 3> types = {};
  uint8_t source_count = 0;
  Queue queue = Queue::kNone;
  // A branch's step.
  uint32_t target = 0;
  // In Program::registers: those it reads, then those it writes.
  uint32_t first_register = 0;
  uint16_t reads = 0;
  uint16_t writes = 0;
};

// It may be moved, but a copy's steps would refer to the original.
struct Program {
  Executable executable;
  // These two correspond. For the ALUs, what an instruction reads implicitly (its dst, its immediate, exec) has been
  // put after its own sources.
  std::vector<isa::DecodedInstruction> decoded;
  std::vector<Step> steps;
  std::vector<RegisterId> registers;

  std::span<const RegisterId> Reads(const Step& step) const {
    return {registers.data() + step.first_register, step.reads};
  }
  std::span<const RegisterId> Writes(const Step& step) const {
    return {registers.data() + step.first_register + step.reads, step.writes};
  }
};

// Traps if the executable is invalid.
Program LoadProgram(Executable executable);

// Traps, as for an invalid kernel, unless the value lies in the range.
void CheckRange(std::string_view what, uint64_t value, uint64_t least, uint64_t most);

}  // namespace shrike::emulator

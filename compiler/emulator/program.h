// A kernel decoded and checked, with all that can be worked out before it runs.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "compiler/emulator/semantics.h"
#include "compiler/emulator/waits.h"
#include "compiler/isa/decoder.h"
#include "runtime/abi/kernel.h"

namespace shrike::emulator {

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
  abi::Kernel kernel;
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

// Traps if the kernel is invalid.
Program LoadProgram(abi::Kernel kernel);

}  // namespace shrike::emulator

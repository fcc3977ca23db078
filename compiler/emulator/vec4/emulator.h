// Runs vec4 machine code on a case. docs/vec4.md defines the machine, and lists the faults.
#pragma once

#include <optional>
#include <vector>

#include "compiler/emulator/emulator.h"
#include "compiler/isa/vec4/instruction.h"
#include "runtime/abi/kernel.h"
#include "runtime/device/case.h"

namespace shrike::vec4 {

// A kernel decoded once for many runs, which may be concurrent. If it is invalid, each run reports that as its fault.
// What the machine leaves undefined is seeded garbage, so a run has no poison.
class Emulator {
 public:
  explicit Emulator(abi::Kernel kernel);

  emulator::EmulatorRun Run(const Case& launch, const emulator::EmulatorOptions& options = {}) const;

 private:
  abi::Kernel kernel_;
  std::vector<Instruction> code_;
  std::optional<Fault> invalid_;
};

}  // namespace shrike::vec4

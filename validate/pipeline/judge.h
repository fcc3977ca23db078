// Runs each form of a program on its cases, and compares the results with those of the first run.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "compiler/emulator/emulator.h"
#include "compiler/ir/shader.h"
#include "oracle/envelope/first_run.h"
#include "oracle/inputs/interface.h"
#include "oracle/ir/run.h"
#include "runtime/abi/kernel.h"
#include "validate/job/job.h"
#include "validate/pipeline/report.h"

namespace shrike::validate {

Result<oracle::Interface> InterfaceOf(const Program& program);

// The cases that checking the job would make if it had none. An unsupported program abandons the enclosing Guard.
std::vector<Case> MakeSeededCases(const Job& job, uint64_t fuel);

// Findings are thrown through the Blame. Unsupported input abandons the enclosing Guard.
class Judge {
 public:
  // One for each case.
  using Runs = std::vector<oracle::IrRun>;

  Judge(uint64_t seed, Blame& blame) : seed_(seed), blame_(blame) {}

  // Makes the envelopes. Without `cases`, it makes seeded ones. Cases without device state get seeded state of `kinds`.
  void RunFirst(const Program& program, std::span<const Case> cases, uint64_t fuel,
                std::span<const StateKind> kinds = {});

  // The device state, on which all cases agree.
  SharedState state() const;
  // Checks a pass that moved some of it, and gives the judge of all later forms, with mapped cases and new envelopes.
  Judge Across(const passes::Pass& pass, const ir::Shader& before, const ir::Shader& after) const;

  // The shader must land in the envelopes, and match `baseline` to the bit if there is one.
  Runs RunIr(const ir::Shader& shader, std::string_view producer, const Runs* baseline);
  // So must the kernel, where `source` is its baseline as far as that has one defined result.
  void RunKernel(Isa isa, const abi::Kernel& kernel, const ir::Shader& source, bool to_the_bit);
  // A module written from `source` must be valid, and land in the envelopes on the reference interpreter.
  void RunSpirv(const SpirvProgram& written, const ir::Shader& source);

  // Passed or inconclusive, with the counts.
  Report Summary() const;
  std::vector<Case> Cases() const;

 private:
  struct Trial {
    // As engines see it, with the device's state applied.
    Case launch;
    oracle::FirstRun first;
    std::optional<Case> with_state = {};
    // What the first run was given.
    uint64_t fuel = UINT64_MAX;

    const Case& given() const { return with_state ? *with_state : launch; }
    bool hung() const;
    uint64_t later_fuel() const;
  };

  oracle::IrRun Interpret(const ir::Shader& shader, const Trial& trial, bool portable);
  // Describes the first way in which a later run is wrong.
  static std::optional<Finding> Compare(const Trial& trial, const oracle::IrRun* baseline,
                                        const std::optional<Fault>& fault, const Contents& contents);
  static std::optional<Finding> Compare(const Trial& trial, const oracle::IrRun* baseline, emulator::EmulatorRun run);

  uint64_t seed_;
  Blame& blame_;
  std::vector<Trial> trials_;
};

}  // namespace shrike::validate

// A run of the reference interpreter that tells of every instruction, for explaining a finding.
#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "oracle/envelope/first_run.h"
#include "oracle/value/value.h"
#include "runtime/base/error.h"

namespace shrike::oracle {

// One execution of an instruction, by one invocation.
struct TracedInstruction {
  uint32_t invocation = 0;
  // The index of its first word in the module.
  uint32_t position = 0;
  // Its result, or what it stores, scalar by scalar.
  std::span<const Value> values;
  // For a load or a store. The scalars of an invocation's own variable have consecutive addresses.
  uint64_t address = 0;
};

using InstructionTracer = std::function<void(const TracedInstruction&)>;

// A nominal run. `tracer` is told of each instruction that gives or stores a value, or writes an image, once it is
// done.
Result<void> TraceReference(const SpirvProgram& program, const Case& launch, const RunOptions& options,
                            const InstructionTracer& tracer);

}  // namespace shrike::oracle

// A run of the concrete interpreter that tells of each step it takes. Untraced runs pay nothing for this.
#pragma once

#include <cstdint>
#include <functional>

#include "oracle/ir/run.h"

namespace shrike::oracle {

struct IrTracer {
  // An invocation ran an instruction other than a deref or a jump. `result` is zero if it has none, and null if it is
  // undefined or opaque.
  std::function<void(uint32_t invocation, ir::InstrId instr, const ir::Constant* result)> ran;
  // An invocation stored to a buffer or a record of the case. Optional.
  std::function<void(uint32_t invocation, MemoryId memory, uint32_t offset, uint32_t bytes)> wrote = {};
};

IrRun TraceIr(const ir::Shader& shader, const Case& launch, const IrRunOptions& options, const IrTracer& tracer);

}  // namespace shrike::oracle

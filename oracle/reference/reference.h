// The reference interpreter: runs SPIR-V itself on tracked values, and shares no code with the compiler.
#pragma once

#include <cstdint>
#include <memory>

#include "oracle/envelope/first_run.h"
#include "runtime/base/error.h"
#include "runtime/device/case.h"
#include "runtime/device/engine.h"

namespace shrike::oracle {

namespace reference {
struct Program;
}  // namespace reference

// Cheap to copy, and safe to run from several threads.
class ReferenceProgram {
 public:
  // Decodes a module that has passed validation.
  static Result<ReferenceProgram> Load(const SpirvProgram& program);

  FirstRun Run(const Case& launch, const RunOptions& options) const;
  // The same nominal contents and fault, sooner, with an empty envelope.
  FirstRun RunNominally(const Case& launch, const RunOptions& options) const;

 private:
  explicit ReferenceProgram(std::shared_ptr<const reference::Program> program);

  std::shared_ptr<const reference::Program> program_;
};

// Enough for a draw whose every fragment loops thousands of times.
inline constexpr uint64_t kScriptFuel = 10'000'000;

// Gives nominal values only. Each launch gets kScriptFuel.
std::unique_ptr<Engine> MakeReferenceEngine();

}  // namespace shrike::oracle

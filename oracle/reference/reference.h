// The reference interpreter: runs SPIR-V itself on tracked values, and shares no code with the compiler.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "oracle/envelope/first_run.h"
#include "oracle/reference/observer.h"
#include "oracle/spirv/module.h"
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
  // The same, for runs that an Observer can watch.
  static Result<ReferenceProgram> Load(const SpirvModule& module, const WatchList& watched);

  // The label of each block in FirstRun::blocks. They are the same under every specialization.
  std::span<const Id> labels() const;

  FirstRun Run(const Case& launch, const RunOptions& options) const;
  FirstRun RunObserved(const Case& launch, const RunOptions& options, Observer* observer) const;
  // The same nominal contents and fault, sooner, with an empty envelope.
  FirstRun RunNominally(const Case& launch, const RunOptions& options) const;

  // Where this program, which a compiler made of another, leaves that other's envelope. `later` is its Run of the case
  // with `options`, whose garbage seed is not 0. It finds wrong words and undefined ones. Under Precision::kVulkan it
  // allows a float that is only rearranged.
  std::optional<Mismatch> FindMismatch(const Case& launch, const Envelope& allowed, const FirstRun& later,
                                       const RunOptions& options) const;

 private:
  explicit ReferenceProgram(std::shared_ptr<const reference::Program> program);

  std::shared_ptr<const reference::Program> program_;
};

// Enough for a draw whose every fragment loops thousands of times.
inline constexpr uint64_t kScriptFuel = 10'000'000;

// Gives nominal values only. Each launch gets kScriptFuel.
std::unique_ptr<Engine> MakeReferenceEngine();

// More later runs to try, as an undefined value that reaches a word through a comparison, a mask or a maximum shows
// only with some garbage.
std::vector<RunOptions> WithOtherGarbage(const RunOptions& options);

}  // namespace shrike::oracle

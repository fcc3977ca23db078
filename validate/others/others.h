// The oracle turned on other compilers: takes a job along its route, and blames the first of them at fault.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "validate/job/job.h"
#include "validate/pipeline/check.h"
#include "validate/subjects/vulkan/driver.h"

namespace shrike::validate {

struct OthersOptions {
  // The command of a route's tool, with {in} and {out}.
  std::string tool = {};
  // A part of the Vulkan device's name. By default, lavapipe.
  std::string device = {};
  // For one module in one compiler, after which it hangs: processor time for a library, and else by the clock.
  double seconds = 10;
};

// What one compiler of a route did, for a bug report.
struct Hop {
  std::string version;
  // Lines for a shell, which make `NAME.spv` from the module before. A driver has neither.
  std::string name = {};
  std::string commands = {};
  // As far as it got.
  std::string glsl = {};
  std::vector<uint32_t> words = {};
  // Those words, if they are valid.
  std::optional<SpirvProgram> program = {};
};

// The job as other compilers take it: SPIR-V, with cases, and without a recipe or device state. What cannot be made so
// abandons the enclosing Guard.
Job ForOthers(Job job, Route route, uint64_t fuel);

// Starts the driver at its first use, so it must not be used both before a fork and after.
class Others {
 public:
  explicit Others(OthersOptions options) : options_(std::move(options)) {}

  // Abandons the enclosing Guard if a flag, the tool or the device cannot serve.
  void Require(const Route& route) const;

  // A job without a route goes through our own checked pipeline. In a reproducer, the flags end with the guilty one.
  Report Check(const Job& job, const CheckOptions& options = {});
  // As validate::CheckAll.
  Report CheckAll(const Result<std::vector<Job>>& jobs, const CheckOptions& options = {});

  // Of the last check.
  const std::vector<Hop>& hops() const { return hops_; }

 private:
  class Journey;

  OthersOptions options_;
  std::unique_ptr<Driver> driver_;
  std::vector<Hop> hops_;
};

// One word for a shell.
std::string QuoteForShell(std::string_view word);

}  // namespace shrike::validate

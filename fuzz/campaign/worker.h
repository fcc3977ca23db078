// One process of a sanitized fuzz target.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "fuzz/targets/counters.h"
#include "fuzz/targets/target.h"
#include "validate/isolate/process.h"

namespace shrike::fuzz {

struct Coverage {
  uint64_t covered = 0;
  // All instrumented edges, which are those of the compiler.
  uint64_t edges = 0;
};

std::filesystem::path FuzzerPath(const std::filesystem::path& fuzzers, const Target& target);

class Worker {
 public:
  // `arguments` are libFuzzer's, after those that set the limits on time and memory.
  Worker(const std::filesystem::path& fuzzers, const Target& target, const std::vector<std::string>& arguments);

  bool Ended(bool wait = false) { return child_.Ended(wait); }
  // Asks it to end after the input that it is running.
  void Stop();
  const Tally& tally() const { return counters_->tally; }
  Coverage coverage() const;
  // Once it has ended.
  std::optional<validate::Finding> Failure() const;

 private:
  validate::Shared<Counters> counters_;
  validate::Child child_;
  bool stopped_ = false;
};

}  // namespace shrike::fuzz

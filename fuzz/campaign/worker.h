// One process of a sanitized fuzz target.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "fuzz/record/counters.h"
#include "fuzz/targets/journal.h"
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
  enum class OnFinding : uint8_t { kAbort, kGoOn };

  // `arguments` are libFuzzer's, after those that set the limits on time and memory. With `isa`, it makes and
  // runs only programs for that back end.
  Worker(const std::filesystem::path& fuzzers, const Target& target, const std::vector<std::string>& arguments,
         OnFinding on_finding = OnFinding::kAbort, std::optional<validate::Isa> isa = {});

  // For a target that is not guided.
  Worker(const Target& target, const std::vector<std::filesystem::path>& folders);

  bool Ended(bool wait = false) { return child_.Ended(wait); }
  // Asks it to end after the input that it is running.
  void Stop();
  // libFuzzer heeds Stop only once it has run its whole corpus, which can take minutes and adds nothing to it.
  void KillIfLoading();
  Counters& counters() const { return *counters_; }
  Coverage coverage() const;
  bool stopped() const { return stopped_; }
  // The findings that it has gone on from since the last call.
  std::vector<Sighting> TakeFindings();
  // Once it has ended: what ended it, and on which input.
  std::optional<validate::Finding> Failure() const;
  std::optional<Bytes> FatalInput() const;

 private:
  validate::Shared<Counters> counters_;
  validate::SharedFile journal_;
  size_t journal_taken_ = 0;
  // In memory, so that a full disk cannot cut it short.
  validate::SharedFile artifact_;
  validate::Child child_;
  bool stopped_ = false;
};

}  // namespace shrike::fuzz

// Keeps a campaign's Record up to date, from one run in a folder to the next.
#pragma once

#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "fuzz/campaign/shift.h"
#include "fuzz/record/record.h"
#include "fuzz/triage/triage.h"

namespace shrike::fuzz {

// Times count from the start of this run. Failures abandon the enclosing Guard.
class Recorder {
 public:
  Recorder(std::filesystem::path folder, std::span<const Target* const> targets);

  // Takes what the worker has counted since the last call.
  void Absorb(const Target& target, Shift& shift);
  // Every second at first, and every ten in the end; and at once after a new finding.
  bool IsDue(double seconds, size_t buckets) const { return seconds >= due_ || buckets != buckets_; }
  // Takes a sample of each target, and writes the file.
  void Save(double seconds, const Triage& triage, const std::vector<std::string>& replay_options);

 private:
  std::filesystem::path folder_;
  Record record_;
  // As earlier runs left it.
  const Record earlier_ = record_;
  size_t buckets_ = 0;
  double due_ = 1;
  // The most edges that a worker of each target has covered.
  Counts covered_;
};

}  // namespace shrike::fuzz

// A fuzzing campaign: libFuzzer workers that go on past findings, and resume from their folder.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <vector>

#include "fuzz/campaign/worker.h"
#include "runtime/base/error.h"

namespace shrike::fuzz {

struct CampaignOptions {
  std::vector<const Target*> targets;
  // The sanitized fuzzers, the shaders to take seeds from, and the campaign's own folder.
  std::filesystem::path fuzzers;
  std::filesystem::path sources;
  std::filesystem::path folder;
  // 0 runs until interrupted.
  double seconds = 0;
  size_t processes = 1;
};

struct TargetProgress {
  const Target* target = nullptr;
  Tally tally = {};
  Coverage coverage = {};
};

// The findings with one signature.
struct Bucket {
  validate::Finding finding;
  std::filesystem::path input;
  uint64_t count = 0;
};

struct Progress {
  double seconds = 0;
  std::vector<TargetProgress> targets;
  std::vector<Bucket> buckets;
};

// Called a few times a second. It ends the campaign by returning false.
using CampaignObserver = std::function<bool(const Progress&)>;

Result<Progress> RunCampaign(const CampaignOptions& options, const CampaignObserver& observer);

// A stretch of time that one process spends on one target.
struct Shift {
  size_t target = 0;
  // As a fraction of the campaign.
  double end = 0;
};

// The shifts of each process. Targets get time in proportion to their weights, in as few shifts as possible, since a
// worker starts by running its whole corpus.
std::vector<std::vector<Shift>> PlanShifts(const std::vector<const Target*>& targets, size_t processes);

}  // namespace shrike::fuzz

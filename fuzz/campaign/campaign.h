// A fuzzing campaign: libFuzzer workers that go on past findings, and resume from their folder.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "fuzz/campaign/triage.h"
#include "fuzz/campaign/worker.h"
#include "runtime/base/error.h"

namespace shrike::fuzz {

struct CampaignOptions {
  std::vector<const Target*> targets;
  // The sanitized fuzzers, the shaders to take seeds from (or none), and the campaign's own folder.
  std::filesystem::path fuzzers;
  std::filesystem::path sources;
  std::filesystem::path folder;
  // 0 runs until interrupted.
  double seconds = 0;
  size_t processes = 1;
  // Shaders and other corpora, which join the campaign's corpus.
  std::vector<std::filesystem::path> imports = {};
  // Findings with these signatures are only counted.
  Signatures known = {};
  FileReducer reduce = {};
  // Instead of fuzzing, prune each target's corpus once.
  bool prune = false;
  // Inputs for each signature of another compiler's wrong results.
  size_t keep = 1;
  // The only back end to fuzz. Inputs for any other stay in the corpus, unused.
  std::optional<validate::Isa> isa = {};
  // What `shrike repro` needs to replay a finding in another compiler, for the record.
  std::vector<std::string> replay_options = {};
};

struct TargetProgress {
  const Target* target = nullptr;
  Tally tally = {};
  Coverage coverage = {};
  // Inputs taken out of the corpus, since the others cover all that they did.
  uint64_t pruned = 0;
};

struct Progress {
  double seconds = 0;
  std::vector<TargetProgress> targets;
  std::vector<Bucket> buckets;
  uint64_t known_findings = 0;
  // Imports that could not be used, each with the cause.
  std::vector<std::string> skipped;
};

// Called a few times a second. It ends the campaign by returning false, which leaves reductions for the next one.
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

// The gate's work on one job.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "fuzz/gate/gate.h"
#include "validate/pipeline/check.h"

namespace shrike::fuzz {

// One way to bring an input to the candidates.
struct Approach {
  validate::SubjectOptions passes = {};
  // Chooses the options of a gated pass. 0 gives the defaults.
  uint64_t options_seed = 0;
};

struct TrialResult {
  // Whether the input is conclusive, or else why not.
  validate::Report input;
  // Findings against anything but a candidate, met on the way.
  validate::Report other;
  // For each candidate: kPass if it changed the input and that is conclusive, a finding, a refusal, or kInconclusive.
  std::vector<validate::Report> candidates;

  SHRIKE_FIELDS(input, other, candidates)

  void Merge(TrialResult more);
};

// Takes the job's program by each approach, and from there through each candidate. The job's own subjects are not used.
// For the passes that move device state, cases without any get seeded state of every kind.
TrialResult RunTrial(validate::Job job, std::span<const Approach> approaches, std::span<const Candidate> candidates,
                     const validate::CheckOptions& options);

// The result of a trial whose worker died.
TrialResult ResultOfDeath(const validate::Finding& finding, const std::string& held,
                          std::span<const Candidate> candidates);

}  // namespace shrike::fuzz

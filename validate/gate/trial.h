// The gate's work on one input.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "compiler/passes/pass.h"
#include "validate/pipeline/check.h"

namespace shrike::validate {

// One way to bring an input to the gated pass.
struct Approach {
  std::vector<passes::Step> steps;
  // Chooses the gated pass's options. 0 gives the defaults.
  uint64_t options_seed = 0;
};

struct TrialResult {
  // For each gated pass: kFinding, kPass if it changed the input and the input is conclusive, else kInconclusive.
  std::vector<Report> passes;
  // A finding against something else, met on the way.
  Report other;
  // Whether the input is conclusive, or else why not.
  Report input;
};

// Takes the job's program by each approach, and then through each gated pass, again and again until that changes
// nothing. On top of the checked pipeline's checks, the pass must get there, and give the same result on a shader whose
// handles and use lists are in another order. The job's own recipe is not used. For the passes that move device
// state, cases without any get seeded state of every kind.
TrialResult RunTrial(const Job& job, std::span<const Approach> approaches, std::span<const passes::Pass* const> gated,
                     const CheckOptions& options);

}  // namespace shrike::validate

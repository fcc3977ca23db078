// A feature is a kind of thing that a program has: an instruction, a decoration, a mode. The features that a fault
// needs are its trigger. This tells them, and takes them out of a program.
#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>

#include "validate/job/job.h"

namespace shrike::fuzz {

// "OpIAdd", "OpExtInst 42" and "MatrixStride" in SPIR-V; "iadd", "if" and "loop" in IR.
using Features = std::set<std::string>;

Features FeaturesOf(const validate::Program& program);

// Those of the instructions of `before` that `after` does not have word for word, or no longer uses.
Features ChangedFeatures(std::span<const uint32_t> before, std::span<const uint32_t> after);

// The features that tell programs apart. With `moves` false, also without those that only move or convert data.
Features Telling(Features features, bool moves);

// A valid job without the feature, which must be an instruction that only computes. Where it can, it computes the same
// in another way, with none of `avoided`. Elsewhere it passes an operand on.
std::optional<validate::Job> Without(const validate::Job& job, const std::string& feature,
                                     const Features& avoided = {});

// Takes a feature of each trigger out of the job. Returns the positions of the triggers that it could not break.
std::vector<size_t> BreakTriggers(validate::Job& job, std::span<const Features> triggers);

}  // namespace shrike::fuzz

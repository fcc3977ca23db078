// The check that a module still means what it meant before mutations that should keep its meaning.
#pragma once

#include <cstdint>
#include <span>

#include "runtime/device/case.h"
#include "validate/pipeline/report.h"

namespace shrike::validate {

// The reference interpreter's run of `mutant` must land in the envelope of `original`. The compiler takes no part, so
// a finding, thrown through the Blame, is a fault of that interpreter or of a mutator.
void CheckEquivalence(const SpirvProgram& original, const SpirvProgram& mutant, std::span<const Case> cases,
                      uint64_t fuel, uint64_t seed, Blame& blame);

}  // namespace shrike::validate

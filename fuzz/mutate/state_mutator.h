// Draws and varies a job's device state, together with the passes that move it.
#pragma once

#include "runtime/base/random.h"
#include "validate/job/job.h"

namespace shrike::fuzz {

// The job keeps one case, and stays valid.
void MutateState(validate::Job& job, Random& random);

// These words have rules, so no other mutation may change them.
bool HoldsDynamicOffsets(const Case& launch, const Descriptor& descriptor);

}  // namespace shrike::fuzz

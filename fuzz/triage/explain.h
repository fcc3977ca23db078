// Where a wrong result comes from.
#pragma once

#include "validate/finding/finding.h"
#include "validate/job/job.h"

namespace shrike::fuzz {

// Adds to the evidence of a wrong word the invocation that wrote it and, if a pass is guilty, the first value that
// differs. `job` is the finding's reproducer. What cannot be told is left out.
void Explain(const validate::Job& job, validate::Finding& finding);

}  // namespace shrike::fuzz

#pragma once

#include <string>

#include "validate/finding/finding.h"
#include "validate/job/job.h"

namespace shrike::fuzz {

// Lines about a wrong result: the words that differ, the invocation that wrote the first, and, if a pass is guilty, the
// first value that differs. Empty if the job does not give wrong words at the guilty stage.
std::string ExplainWrongResult(validate::Job job, const validate::Finding& finding);

}  // namespace shrike::fuzz

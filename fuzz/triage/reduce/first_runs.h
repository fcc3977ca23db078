// The oracle's view of a job, without the compiler: its cases, and what its program does on them.
#pragma once

#include <cstdint>
#include <vector>

#include "oracle/envelope/first_run.h"
#include "validate/job/job.h"

namespace shrike::fuzz {

// The tracked run of each of a job's own cases. An unsupported program abandons the enclosing Guard.
std::vector<oracle::FirstRun> FirstRuns(const validate::Job& job, const oracle::RunOptions& options);

// validate::MakeSeededCases, with a check's default fuel.
std::vector<Case> SeededCases(const validate::Job& job);

}  // namespace shrike::fuzz

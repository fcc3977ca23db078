// A finding in another compiler, in a form that its makers can use without Shrike.
#pragma once

#include <filesystem>
#include <string>

#include "runtime/base/error.h"
#include "validate/job/job.h"
#include "validate/subjects/subjects.h"

namespace shrike::fuzz {

// Checks the job again, and writes report.md and the files that it names into `folder`.
Result<void> WriteBugReport(const validate::Job& job, validate::Subjects& subjects,
                            const std::filesystem::path& folder);

}  // namespace shrike::fuzz

// A finding in another compiler, in a form that its makers can use without Shrike.
#pragma once

#include <filesystem>
#include <string>

#include "runtime/base/error.h"
#include "validate/job/job.h"
#include "validate/others/others.h"

namespace shrike::fuzz {

// Checks the job again, and writes report.md and the files that it names into `folder`.
Result<void> WriteBugReport(const validate::Job& job, const validate::OthersOptions& options,
                            const std::filesystem::path& folder);

}  // namespace shrike::fuzz

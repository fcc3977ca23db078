// Findings from what a dead process left on its standard error.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "validate/finding/finding.h"

namespace shrike::validate {

// What a fuzz target prints before it aborts on a finding.
std::string FormatForLog(const Finding& finding);

// ClusterFuzz makes a failed assertion the first line of a crash's state, and cuts it at 80 characters. It merges
// crashes whose states are alike, as those of all findings would be, unless the state holds "FuzzerHash=".
std::string FormatForClusterFuzz(const Finding& finding);

// The finding in a log: one that FormatForLog wrote, or else the report of a sanitizer or of libFuzzer, which is
// blamed on `stage`.
std::optional<Finding> ReadCrashLog(std::string_view log, std::string_view stage);

}  // namespace shrike::validate

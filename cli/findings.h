// What `fuzz` and `gate --work` do with the findings that they keep.
#pragma once

#include <string>
#include <vector>

#include "cli/commands.h"
#include "fuzz/record/finding_files.h"

namespace shrike::cli {

// It prints nothing, and reduces for a minute at most. It also describes the result, while the bug and any tool are at
// hand. A finding keeps its own route, so the arguments only say how to run that.
fuzz::FileReducer QuietReducer(const OthersArguments& arguments);

// The words that give `repro` what a case file for other compilers does not hold.
std::vector<std::string> ReproOptions(const OthersArguments& arguments);

}  // namespace shrike::cli

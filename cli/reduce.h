#pragma once

#include <string>

#include "cli/output.h"
#include "cli/recipe.h"

namespace shrike::cli {

// What `reduce` does to its file, and a campaign to each finding.
Outcome ReduceFile(const std::string& path, const RecipeOverride& recipe, const validate::OthersOptions& others,
                   const ReduceArguments& arguments, bool verbose = false);

}  // namespace shrike::cli

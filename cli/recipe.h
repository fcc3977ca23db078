#pragma once

#include <string>
#include <vector>

#include "cli/commands.h"
#include "validate/job/job.h"

namespace shrike::cli {

// The effect of --passes and --backend. A wrong value abandons the enclosing Guard.
class RecipeOverride {
 public:
  explicit RecipeOverride(const RecipeArguments& arguments);

  // The jobs of a file, with these options in place of their own.
  Result<std::vector<validate::Job>> Load(const std::string& path) const;

 private:
  validate::Recipe recipe_;
  bool overrides_backend_;
};

}  // namespace shrike::cli

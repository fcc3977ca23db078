#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/commands.h"
#include "validate/job/job.h"
#include "validate/others/others.h"

namespace shrike::cli {

validate::OthersOptions OptionsOf(const OthersArguments& arguments);
// The compilers that the arguments name, if any. One that cannot serve abandons the enclosing Guard.
std::optional<validate::Route> RouteOf(const OthersArguments& arguments);

// The effect of --passes and --backend, and of the options that name other compilers. A wrong value abandons the
// enclosing Guard.
class RecipeOverride {
 public:
  explicit RecipeOverride(const RecipeArguments& arguments, const CommonArguments& common = {});

  bool names_others() const { return route_.has_value(); }
  std::string_view stdin_name() const { return stdin_name_; }
  // The jobs of a file, with these options in place of their own.
  Result<std::vector<validate::Job>> Load(const std::string& path) const;

 private:
  validate::Recipe recipe_;
  bool overrides_backend_;
  std::optional<validate::Route> route_;
  std::string stdin_name_;
};

}  // namespace shrike::cli

#include "cli/recipe.h"

#include <ranges>

#include "runtime/base/file.h"
#include "validate/job/load.h"

namespace shrike::cli {

RecipeOverride::RecipeOverride(const RecipeArguments& arguments) : overrides_backend_(arguments.backend.has_value()) {
  recipe_.write_spirv = arguments.backend == "spirv";
  if (arguments.backend == "none" || recipe_.write_spirv) {
    recipe_.backend.reset();
  } else if (arguments.backend.value_or("gfx10") != "gfx10") {
    Unsupported("--backend: {:?} is unsupported; the back ends are gfx10, spirv and none", *arguments.backend);
  }
  if (!arguments.passes) return;
  recipe_.passes.emplace();
  if (arguments.passes == "none") return;
  for (const auto step : std::views::split(*arguments.passes, ',')) {
    recipe_.passes->push_back(Unwrap(passes::ParseStep({step.begin(), step.end()}), "--passes"));
  }
}

Result<std::vector<validate::Job>> RecipeOverride::Load(const std::string& path) const {
  return Guard([&] {
    std::vector<validate::Job> jobs = Unwrap(validate::LoadJobs(path, Unwrap(ReadFile(path))));
    for (validate::Job& job : jobs) {
      if (recipe_.passes) job.recipe.passes = recipe_.passes;
      if (!overrides_backend_) continue;
      job.recipe.backend = recipe_.backend;
      job.recipe.write_spirv = recipe_.write_spirv;
    }
    return jobs;
  });
}

}  // namespace shrike::cli

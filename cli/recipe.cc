#include "cli/recipe.h"

#include <iterator>
#include <ranges>
#include <sstream>

#include "cli/input.h"
#include "validate/job/load.h"

namespace shrike::cli {

validate::OthersOptions OptionsOf(const OthersArguments& arguments) {
  return {arguments.tool.value_or(""), arguments.device, arguments.seconds};
}

std::optional<validate::Route> RouteOf(const OthersArguments& arguments) {
  if (!arguments.engine.empty() && arguments.engine != "vulkan")
    Unsupported("--engine: {:?} is unsupported; this command takes only vulkan", arguments.engine);
  std::istringstream flags(arguments.spirv_opt);
  validate::Route route = {{std::istream_iterator<std::string>(flags), {}},
                           arguments.spirv_cross,
                           arguments.tool.has_value(),
                           !arguments.engine.empty()};
  if (route == validate::Route()) return std::nullopt;
  validate::Others(OptionsOf(arguments)).Require(route);
  return route;
}

RecipeOverride::RecipeOverride(const RecipeArguments& arguments, const CommonArguments& common)
    : overrides_backend_(arguments.backend.has_value()),
      route_(RouteOf(common.others)),
      stdin_name_(common.stdin_name) {
  if (route_ && (arguments.passes || arguments.backend))
    Reject("--passes and --backend are for our compiler, and another one is named");
  recipe_.write_spirv = arguments.backend == "spirv";
  if (arguments.backend == "none" || recipe_.write_spirv) {
    recipe_.backend.reset();
  } else if (const std::optional<validate::Isa> isa = validate::FindIsa(arguments.backend.value_or("gfx10"))) {
    recipe_.isa = *isa;
  } else {
    Unsupported("--backend: {:?} is unsupported; the back ends are gfx10, vec4, spirv and none", *arguments.backend);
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
    const Bytes contents = Unwrap(ReadInput(path));
    std::vector<validate::Job> jobs =
        Unwrap(validate::LoadJobs(Unwrap(KindName(path, contents, stdin_name_)), contents));
    for (validate::Job& job : jobs) {
      if (route_ || recipe_.passes || overrides_backend_) job.route = route_;
      if (recipe_.passes) job.recipe.passes = recipe_.passes;
      if (!overrides_backend_) continue;
      job.recipe.backend = recipe_.backend;
      job.recipe.isa = recipe_.isa;
      job.recipe.write_spirv = recipe_.write_spirv;
    }
    return jobs;
  });
}

}  // namespace shrike::cli

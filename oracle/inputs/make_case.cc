#include "oracle/inputs/make_case.h"

#include <utility>

#include "oracle/inputs/builder.h"
#include "oracle/inputs/launch.h"
#include "oracle/inputs/recipe.h"
#include "oracle/inputs/resources.h"

namespace shrike::oracle {
namespace {

Result<Case> Build(const Interface& interface, const Recipe& recipe, uint64_t seed) {
  return Guard([&] {
    CaseBuilder builder(interface, recipe, seed);
    ShapeLaunch(builder);
    AddResources(builder);
    AddStageInputs(builder);
    return std::move(builder).Finish();
  });
}

}  // namespace

Result<Case> MakeCase(const Interface& interface, uint64_t seed, InputStyle style, const LaunchWishes& wishes) {
  Recipe recipe = ChooseRecipe(interface, style, seed);
  recipe.wishes = wishes;
  const uint64_t stream = seed * kInputStyles.size() + std::to_underlying(style);
  if (Result<Case> launch = Build(interface, recipe, stream)) return launch;
  return Build(interface, Frugal(recipe), stream);
}

std::vector<Case> MakeDivisionCases(const Interface& interface, uint64_t seed) {
  std::vector<Case> cases;
  for (const auto& [wanted, integers] : {std::pair(interface.divides_by_input, Recipe::Integers::kZero),
                                         std::pair(interface.divides_signed, Recipe::Integers::kLeast)}) {
    if (!wanted) continue;
    Recipe recipe = ChooseRecipe(interface, InputStyle::kOneWorkgroup, seed);
    recipe.integers = integers;
    if (Result<Case> launch = Build(interface, recipe, seed)) cases.push_back(*std::move(launch));
  }
  return cases;
}

}  // namespace shrike::oracle

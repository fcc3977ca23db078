#include "oracle/inputs/make_case.h"

#include <utility>

#include "oracle/inputs/builder.h"
#include "oracle/inputs/launch.h"
#include "oracle/inputs/recipe.h"
#include "oracle/inputs/resources.h"

namespace shrike::oracle {

Result<Case> MakeCase(const Interface& interface, uint64_t seed, InputStyle style) {
  return Guard([&] {
    CaseBuilder builder(interface, ChooseRecipe(style, seed), seed * kInputStyles.size() + std::to_underlying(style));
    ShapeLaunch(builder);
    AddResources(builder);
    AddStageInputs(builder);
    return std::move(builder).Finish();
  });
}

}  // namespace shrike::oracle

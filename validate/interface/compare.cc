#include "validate/interface/compare.h"

#include "validate/interface/rules.h"

namespace shrike::validate {

std::optional<InterfaceChange> CompareInterfaces(const SpirvProgram& before, const SpirvProgram& after,
                                                 const InterfaceOptions& options) {
  if (before.stage != after.stage) {
    return InterfaceChange{"stage changed", fmt::format("a {} shader became a {} shader", StageName(before.stage),
                                                        StageName(after.stage))};
  }
  if (before.words == after.words && before.entry_point == after.entry_point) return std::nullopt;
  interface::Side first(before, before.specialization);
  interface::Side second(after, before.specialization);
  for (const auto rule :
       {interface::CompareModes, interface::CompareStageVariables, interface::CompareResources,
        interface::CompareArithmetic, interface::CompareFloatControls, interface::CompareSpecialization}) {
    if (std::optional<InterfaceChange> change = rule(first, second, options)) return change;
  }
  return std::nullopt;
}

}  // namespace shrike::validate

// The families of rules, one file each.
//
// A compiler may remove any code whose result nobody sees, and no analysis finds all such code. So a rule never reports
// that something is merely missing from the second module. It reports what that module still does, and now does
// without a promise that the first module had.
#pragma once

#include <fmt/format.h>

#include <optional>

#include "validate/interface/compare.h"
#include "validate/interface/flow.h"
#include "validate/interface/module.h"

namespace shrike::validate::interface {

// One of the two modules. Most comparisons need only its declarations, so its data flow is found on first use.
class Side : public Module {
 public:
  using Module::Module;

  const Flow& flow() { return flow_ ? *flow_ : flow_.emplace(*this); }

 private:
  std::optional<Flow> flow_;
};

using Change = std::optional<InterfaceChange>;

Change CompareModes(Side& before, Side& after, const InterfaceOptions& options);
Change CompareStageVariables(Side& before, Side& after, const InterfaceOptions& options);
Change CompareResources(Side& before, Side& after, const InterfaceOptions& options);
Change CompareArithmetic(Side& before, Side& after, const InterfaceOptions& options);
Change CompareFloatControls(Side& before, Side& after, const InterfaceOptions& options);
Change CompareSpecialization(Side& before, Side& after, const InterfaceOptions& options);

}  // namespace shrike::validate::interface

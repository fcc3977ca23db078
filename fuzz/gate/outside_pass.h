// The one header for a pass that lives in its own package. docs/writing-a-pass.md walks through one.
#pragma once

#include "compiler/analysis/analyses.h"
#include "compiler/analysis/phi_builder.h"
#include "compiler/analysis/repair_ssa.h"
#include "compiler/analysis/value_ranges.h"
#include "compiler/ir/builder.h"
#include "compiler/ir/clone.h"
#include "compiler/ir/control_flow.h"
#include "compiler/ir/query.h"
#include "compiler/ir/text.h"
#include "compiler/ir/walk.h"
#include "compiler/passes/pass.h"

namespace shrike {

// Defined by the package. The object must live for as long as the program.
const passes::Pass& OutsidePass();

}  // namespace shrike

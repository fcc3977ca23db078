// The gate for a command that turns SPIR-V into SPIR-V.
#pragma once

#include "fuzz/gate/gate.h"
#include "validate/others/others.h"

namespace shrike::fuzz {

// Gives one verdict. It ends at the first hang, since each would cost the whole time limit. A command that cannot
// serve abandons the enclosing Guard.
GateReport GateTool(const validate::OthersOptions& tool, const GateOptions& options);

}  // namespace shrike::fuzz

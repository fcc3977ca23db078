// Constants, with specialization applied and OpSpecConstantOp worked out.
#pragma once

#include <optional>
#include <vector>

#include "oracle/spirv/module.h"
#include "oracle/value/value.h"

namespace shrike::oracle {

struct Constant {
  // Flattened. A null pointer is 0.
  std::vector<Value> scalars;
};

// Nothing if the instruction declares no constant. `module` has the types and constants that come before it.
std::optional<Constant> EvaluateConstant(const SpirvModule& module, const Instruction& instruction,
                                         const Specialization& specialization);

}  // namespace shrike::oracle
